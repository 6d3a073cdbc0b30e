// Runs the scenarios against wbc or Playwright. See docs/scenarios.md.

import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { judge } from './runner/judge.mjs';
import { readOptions } from './runner/options.mjs';
import { printResult, printTotals } from './runner/report.mjs';
import { loadScenarios } from './runner/scenarios.mjs';
import { buildSite, Stage } from './runner/stage.mjs';

/**
 * @typedef {import('./runner/scenarios.mjs').Scenario} Scenario
 *
 * @typedef {object} Setting What a tool is given for one scenario.
 * @property {Scenario} scenario
 * @property {Stage} stage Serves the recorded pages until the tool calls `applyChange`.
 * @property {string} folder Empty, and the scenario's own.
 * @property {import('./runner/options.mjs').Options} options
 *
 * @typedef {object} Attempt What the tool says of its replay.
 * @property {boolean} succeeded
 * @property {string} message
 * @property {string[]} [leaks]
 * @property {number} [modelCalls]
 *
 * @typedef {{ attempt: (setting: Setting) => Promise<Attempt> }} Tool Throws if it breaks before it has an answer.
 */

// Exiting runs the handlers that end the sites and browsers.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const options = readOptions();
const scenarios = (await loadScenarios()).filter(
  ({ id, kind }) => options.only.test(id) && (kind !== 'repair' || options.withRepairs),
);
if (scenarios.length === 0) throw new Error('no scenario matches --only');
const siteProgram = options.site ?? buildSite();

const root = options.keep ?? mkdtempSync(join(tmpdir(), 'wbc-scenarios-'));
if (!options.keep) process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));

/** @type {import('./runner/judge.mjs').Result[]} */
const results = [];
const queue = scenarios.values();
await Promise.all(
  Array.from({ length: options.jobs }, async () => {
    for (const scenario of queue) {
      const result = await run(scenario);
      printResult(result, options.verbose);
      results.push(result);
    }
  }),
);
process.exitCode = printTotals(results) ? 0 : 1;

/**
 * @param {Scenario} scenario
 * @returns {Promise<import('./runner/judge.mjs').Result>}
 */
async function run(scenario) {
  const folder = join(root, scenario.id);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const stage = await Stage.start(siteProgram, scenario);
  try {
    const attempt = await options.tool.attempt({ scenario, stage, folder, options });
    return judge(scenario, attempt, await stage.log());
  } catch (error) {
    return { scenario, outcome: 'failed', details: [error instanceof Error ? error.message : String(error)] };
  } finally {
    stage.stop();
  }
}
