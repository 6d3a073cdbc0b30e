// A workload as a compiled wbc workflow.

import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { traceOf } from '../trace.mjs';

export const name = 'wbc';

/** @type {import('../run.mjs').Tool['prepare']} */
export function prepare({ workload, origin, folder, browser, wbc }) {
  if (!existsSync(wbc)) throw new Error(`${wbc} is missing; run: cargo build --release`);
  const [trace, workflow, values] = ['trace.json', 'workflow.json', 'values.json'].map((file) => join(folder, file));
  const env = { WBC_HOME: join(folder, 'home'), WBC_BROWSER: browser };

  writeFileSync(trace, JSON.stringify(traceOf(workload, origin)));
  const compile = ['compile', trace, '-o', workflow, '--values-out', values];
  execFileSync(wbc, compile, { env: { ...process.env, ...env }, stdio: 'pipe' });

  const args = ['replay', workflow, '--params', values, '--start-url', origin + workload.path, '--yes', '--json'];
  return { command: { program: wbc, args, folder, env }, stepsMs };
}

/** @param {import('../process.mjs').Line[]} lines */
function stepsMs(lines) {
  const { status, timings } = JSON.parse(lines.map(({ text }) => text).join('\n'));
  if (status !== 'completed') throw new Error(`its status is ${status}`);
  return timings.stepsMs;
}
