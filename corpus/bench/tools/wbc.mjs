// A workload as a compiled wbc workflow.

import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { traceOf } from '../trace.mjs';

export const name = 'wbc';

/** @type {import('../run.mjs').Tool['prepare']} */
export function prepare(setting) {
  const trace = join(setting.folder, 'trace.json');
  writeFileSync(trace, JSON.stringify(traceOf(setting.workload, setting.origin)));
  return replayOf(trace, setting);
}

/**
 * The workload as that many rows of a file, under a task of its own.
 * @param {import('../run.mjs').Setting} setting
 * @param {number} rows
 * @param {number} jobs
 * @returns {Promise<import('../process.mjs').Command>}
 */
export async function batch(setting, rows, jobs) {
  const { command } = await prepare(setting);
  const row = JSON.stringify(JSON.parse(readFileSync(join(setting.folder, 'values.json'), 'utf8')));
  writeFileSync(join(setting.folder, 'rows.jsonl'), `${row}\n`.repeat(rows));
  const flags = ['--rows', 'rows.jsonl', '--jobs', `${jobs}`, '--task', randomUUID(), '--yes', '--json'];
  return { ...command, args: ['batch', 'workflow.json', ...flags] };
}

/** @param {import('../run.mjs').Setting} setting */
export const environment = ({ folder, browser }) => ({ WBC_HOME: join(folder, 'home'), WBC_BROWSER: browser });

/**
 * Compiles the trace.
 * @param {string} trace
 * @param {import('../run.mjs').Setting} setting
 * @returns {import('../run.mjs').Job}
 */
export function replayOf(trace, setting) {
  const { workload, origin, folder, wbc } = setting;
  if (!existsSync(wbc)) throw new Error(`${wbc} is missing; run: cargo build --release`);
  const [workflow, values] = ['workflow.json', 'values.json'].map((file) => join(folder, file));
  const env = environment(setting);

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
