// Times wbc against Playwright and agent-browser. docs/benchmark.md describes the method.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

import { watchMemory } from './memory.mjs';
import { readOptions } from './options.mjs';
import { makeScratch } from './paths.mjs';
import { runToEnd } from './process.mjs';
import { isPeer, printReport } from './report.mjs';
import { Site } from './site.mjs';

const PEER_TRIES = 3;

/**
 * @typedef {object} Setting What a tool is given to prepare one workload.
 * @property {import('./workloads.mjs').Workload} workload
 * @property {string} origin
 * @property {string} folder An empty folder that is kept across the runs.
 * @property {string} browser
 * @property {string} wbc
 *
 * @typedef {object} Job A workload, ready to be run any number of times.
 * @property {import('./process.mjs').Command} command
 * @property {(lines: import('./process.mjs').Line[]) => number} stepsMs Reads the time off a run's output.
 * @property {(lines: import('./process.mjs').Line[]) => number} [wholeMs] The same, if the process's time is not it.
 *
 * @typedef {{ name: string, prepare: (setting: Setting) => Job | Promise<Job> }} Tool
 */

/**
 * One warm-up round, the timed rounds, then a round that only watches memory.
 * @param {import('./workloads.mjs').Workload} workload
 * @param {import('./options.mjs').Options} options
 * @param {Site} site
 * @param {string} scratch
 * @returns {Promise<import('./report.mjs').Result[]>}
 */
async function measure(workload, { tools, runs, browser, wbc }, site, scratch) {
  /** @type {{ job: Job, result: import('./report.mjs').Result }[]} */
  const entrants = [];
  for (const tool of tools) {
    const folder = join(scratch, `${workload.name}-${tool.name}`);
    mkdirSync(folder);
    await site.reset();
    const job = await tool.prepare({ workload, origin: site.origin, folder, browser, wbc });
    /** @type {import('./report.mjs').Result} */
    const result = { workload: workload.name, tool: tool.name, stepsMs: [], wholeMs: [], peakMiB: NaN };
    entrants.push({ job, result });
  }

  /**
   * @param {(typeof entrants)[number]} entrant
   * @returns {Promise<{ stepsMs: number, wholeMs: number }>}
   */
  async function runAndCheck({ job, result }, triesLeft = isPeer(result.tool) ? PEER_TRIES : 1) {
    try {
      await site.reset();
      const { lines, wholeMs } = await runToEnd(job.command);
      await site.checkEffect(workload);
      return { stepsMs: job.stepsMs(lines), wholeMs: job.wholeMs?.(lines) ?? wholeMs };
    } catch (cause) {
      const failure = `${result.tool} failed on ${workload.name}`;
      if (triesLeft === 1) throw new Error(failure, { cause });
      console.error(`${failure}; that run is not counted`);
      return runAndCheck({ job, result }, triesLeft - 1);
    }
  }

  for (const entrant of entrants) await runAndCheck(entrant);
  for (let round = 0; round < runs; round++) {
    for (let turn = 0; turn < entrants.length; turn++) {
      const entrant = entrants[(round + turn) % entrants.length];
      const { stepsMs, wholeMs } = await runAndCheck(entrant);
      entrant.result.stepsMs.push(stepsMs);
      entrant.result.wholeMs.push(wholeMs);
    }
  }
  for (const entrant of entrants) {
    entrant.result.peakMiB = await watchMemory(entrant.job.command, () => runAndCheck(entrant));
  }
  return entrants.map(({ result }) => result);
}

async function main() {
  const options = readOptions();
  const scratch = makeScratch();
  const site = await Site.start(options.site);
  try {
    const results = [];
    for (const workload of options.workloads) {
      console.error(`Running ${workload.name}`);
      results.push(...(await measure(workload, options, site, scratch)));
    }
    printReport(results, options);
  } finally {
    site.stop();
  }
}

main().catch((error) => {
  console.error(`error: ${error.message}${error.cause ? `: ${error.cause.message}` : ''}`);
  process.exitCode = 1;
});
