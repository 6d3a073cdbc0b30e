// The command line.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

import { findBrowser, TARGET } from '../../bench/paths.mjs';
import * as playwright from './tools/playwright.mjs';
import * as selfCheck from './tools/self-check.mjs';
import * as wbc from './tools/wbc.mjs';

/** @type {Record<string, import('../run.mjs').Tool>} */
const TOOLS = { wbc, playwright };

/** @typedef {ReturnType<typeof readOptions>} Options */

export function readOptions() {
  const { values } = parseArgs({
    options: {
      wbc: { type: 'string', default: join(TARGET, 'release/wbc') },
      browser: { type: 'string' },
      site: { type: 'string' },
      only: { type: 'string', default: '' },
      tool: { type: 'string', default: 'wbc' },
      'self-check': { type: 'boolean', default: false },
      firefox: { type: 'boolean', default: false },
      agent: { type: 'boolean', default: false },
      jobs: { type: 'string', default: '4' },
      keep: { type: 'string' },
      verbose: { type: 'boolean', default: false },
    },
  });
  if (!/^[1-9]\d*$/.test(values.jobs)) throw new Error('--jobs takes a whole number, 1 or more');
  if (values.agent && !process.env.WBC_MODEL) throw new Error('--agent needs a model; set WBC_MODEL');
  const tool = values['self-check'] ? selfCheck : TOOLS[values.tool];
  if (!tool) throw new Error(`--tool takes one of: ${Object.keys(TOOLS).join(', ')}`);
  if (tool === wbc && !existsSync(values.wbc)) throw new Error(`${values.wbc} is missing; run: cargo build --release`);

  return {
    tool,
    agent: values.agent,
    firefox: values.firefox,
    withRepairs: values.agent || tool === selfCheck,
    wbc: resolve(values.wbc),
    browser: findBrowser(values.browser),
    site: values.site && resolve(values.site),
    only: new RegExp(values.only),
    jobs: Number(values.jobs),
    keep: values.keep && resolve(values.keep),
    verbose: values.verbose,
  };
}
