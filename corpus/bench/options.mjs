// The command line.

import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

import { findBrowser, TARGET } from './paths.mjs';
import * as agentBrowser from './tools/agent-browser.mjs';
import { FLOORS } from './tools/floor.mjs';
import * as playwright from './tools/playwright.mjs';
import * as wbcRecorded from './tools/wbc-recorded.mjs';
import * as wbc from './tools/wbc.mjs';
import { WORKLOADS } from './workloads.mjs';

/** @type {import('./run.mjs').Tool[]} */
const TOOLS = [wbc, playwright, agentBrowser, wbcRecorded, ...FLOORS];

/**
 * @typedef {object} Options
 * @property {number} runs
 * @property {string} browser
 * @property {string} wbc
 * @property {string} [site] A `wbc-site` to use instead of building one.
 * @property {import('./run.mjs').Tool[]} tools
 * @property {import('./workloads.mjs').Workload[]} workloads
 */

/**
 * @param {{ runs: string, only: string[] }} defaults
 * @returns {Options}
 */
export function readOptions(defaults = { runs: '9', only: [] }) {
  if (process.platform !== 'linux') throw new Error('the benchmark reads /proc, so it needs Linux');
  const { values } = parseArgs({
    options: {
      runs: { type: 'string', default: defaults.runs },
      browser: { type: 'string' },
      wbc: { type: 'string', default: join(TARGET, 'release/wbc') },
      site: { type: 'string' },
      only: { type: 'string', multiple: true, default: defaults.only },
    },
  });
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error('--runs takes a whole number, 1 or more');

  const names = [...WORKLOADS, ...TOOLS].map(({ name }) => name);
  if (!values.only.every((name) => names.includes(name))) throw new Error(`--only takes one of: ${names.join(', ')}`);

  return {
    runs: Number(values.runs),
    browser: findBrowser(values.browser),
    wbc: resolve(values.wbc),
    site: values.site && resolve(values.site),
    tools: narrow(TOOLS, values.only),
    workloads: narrow(WORKLOADS, values.only),
  };
}

/**
 * Those that are named, or all if none is.
 * @template {{ name: string }} T
 * @param {T[]} all
 * @param {string[]} names
 */
function narrow(all, names) {
  const named = all.filter(({ name }) => names.includes(name));
  return named.length > 0 ? named : all;
}
