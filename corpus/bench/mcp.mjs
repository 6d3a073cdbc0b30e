// Times a warm task through `wbc mcp` and through Playwright's MCP server, both called by the official client.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

import { readOptions } from './options.mjs';
import { makeScratch, packageFolder } from './paths.mjs';
import { median, printRows } from './report.mjs';
import { Site } from './site.mjs';
import * as wbc from './tools/wbc.mjs';
import { forms } from './workloads.mjs';

/** @typedef {{ name: string, arguments: Record<string, unknown> }} Call */
/** @typedef {{ client: Client, calls: Call[], times: number[] }} Entrant */

/** @param {string} command @param {string[]} args @param {string} cwd @param {Record<string, string>} [env] */
async function connect(command, args, cwd, env) {
  const client = new Client({ name: 'benchmark', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, cwd, env }));
  return client;
}

/** @param {import('./run.mjs').Setting} setting @returns {Promise<Entrant>} */
async function withWbc(setting) {
  await wbc.prepare(setting);
  const [env, cwd] = [wbc.environment(setting), setting.folder];
  execFileSync(setting.wbc, ['approve', 'workflow.json', '--yes'], { cwd, env, stdio: 'pipe' });
  const client = await connect(setting.wbc, ['mcp'], cwd, env);
  const [{ name }] = (await client.listTools()).tools;
  return {
    client,
    calls: [{ name, arguments: JSON.parse(readFileSync(join(cwd, 'values.json'), 'utf8')) }],
    times: [],
  };
}

/**
 * One call for each form and one for its button, by selectors, so that no snapshot has to be read.
 * @param {import('./run.mjs').Setting} setting @param {string[]} flags @returns {Promise<Entrant>}
 */
async function withPlaywright({ workload, origin, folder, browser }, flags) {
  const server = join(packageFolder('@playwright/mcp'), 'cli.js');
  const args = [server, '--headless', '--isolated', '--no-sandbox', '--executable-path', browser, ...flags];
  const calls = forms(workload).flatMap(({ inputs, button }) => {
    const fields = inputs.map(({ role, label, field, value }) => ({
      target: `#${field}`,
      name: label,
      type: role,
      value: role === 'checkbox' ? 'true' : value,
    }));
    return [
      { name: 'browser_fill_form', arguments: { fields } },
      { name: 'browser_click', arguments: { target: `button:text-is("${button.label}")` } },
      { name: 'browser_wait_for', arguments: { text: button.shows } },
    ];
  });
  const open = { name: 'browser_navigate', arguments: { url: origin + workload.path } };
  return { client: await connect(process.execPath, args, folder), calls: [open, ...calls], times: [] };
}

const options = readOptions({ runs: '7', only: ['form', 'pages', 'spa'] });
const [scratch, site] = [makeScratch(), await Site.start(options.site)];
const table = [['Warm task, ms', 'wbc', 'Playwright MCP', 'Ratio', 'Tuned', 'Ratio']];
for (const workload of options.workloads) {
  const setting = { ...options, workload, origin: site.origin, folder: mkdtempSync(join(scratch, workload.name)) };
  const tuned = ['--snapshot-mode', 'none', '--timeout-settle', '0'];
  const entrants = [await withWbc(setting), await withPlaywright(setting, []), await withPlaywright(setting, tuned)];
  // The first round starts the browsers.
  for (let round = 0; round <= options.runs; round++) {
    for (const { client, calls, times } of round % 2 ? entrants.toReversed() : entrants) {
      await site.reset();
      const began = performance.now();
      for (const call of calls) {
        const result = await client.callTool(call);
        assert.ok(!result.isError, JSON.stringify(result));
      }
      if (round > 0) times.push(performance.now() - began);
      await site.checkEffect(workload);
    }
  }
  await Promise.all(entrants.map(({ client }) => client.close()));
  const [own, ...peers] = entrants.map(({ times }) => median(times));
  table.push([workload.name, own.toFixed(0), ...peers.flatMap((ms) => [ms.toFixed(0), `${(ms / own).toFixed(2)}×`])]);
}
printRows(table);
site.stop();
