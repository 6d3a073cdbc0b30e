// The peak memory of a tool's own processes, without its browser.

import { readFileSync, readlinkSync, realpathSync } from 'node:fs';

import { processesIn, unlessGone } from './process.mjs';

const SAMPLE_MS = 5;

/**
 * The largest sum of the resident high-water marks of the processes that run the command's program, in MiB.
 * Sampling takes processor time, so the run that it watches must not be timed.
 * @param {import('./process.mjs').Command} command
 * @param {() => Promise<unknown>} run
 */
export async function watchMemory({ program, folder }, run) {
  const executable = realpathSync(program);
  /** @type {{ pid: number, kiB: number }[][]} */
  const samples = [];
  // Between fork and exec, a browser looks like a second copy of the tool.
  const strangers = new Set();

  const timer = setInterval(() => {
    const sample = [];
    for (const pid of processesIn(folder)) {
      const running = unlessGone(() => readlinkSync(`/proc/${pid}/exe`));
      if (running === executable) sample.push({ pid, kiB: highWaterKiB(pid) });
      else if (running) strangers.add(pid);
    }
    samples.push(sample);
  }, SAMPLE_MS);
  await run().finally(() => clearInterval(timer));

  if (strangers.size === 0) throw new Error(`the browser of ${program} was never seen, so its end was not timed`);
  const totals = samples.map((sample) => sample.reduce((sum, { pid, kiB }) => sum + (strangers.has(pid) ? 0 : kiB), 0));
  return Math.max(...totals) / 1024;
}

/** @param {number} pid */
function highWaterKiB(pid) {
  const status = unlessGone(() => readFileSync(`/proc/${pid}/status`, 'utf8'));
  return Number(status?.match(/^VmHWM:\s*(\d+)/m)?.[1] ?? 0);
}
