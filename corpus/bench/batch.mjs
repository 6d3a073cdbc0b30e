// Times `wbc batch` against Playwright with a fresh context for each row. docs/benchmark.md describes the method.

import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';

import { readOptions } from './options.mjs';
import { makeScratch } from './paths.mjs';
import { runToEnd } from './process.mjs';
import { median, printRows } from './report.mjs';
import { Site } from './site.mjs';
import * as playwright from './tools/playwright.mjs';
import * as wbc from './tools/wbc.mjs';

const ROWS = 100;
const JOBS = [1, 2, 4];

const options = readOptions({ runs: '3', only: ['form', 'pages', 'spa'] });
const [scratch, site] = [makeScratch(), await Site.start(options.site)];
const table = [['Rows a second', 'Jobs', 'wbc', 'Playwright', 'Ratio']];
for (const workload of options.workloads) {
  for (const jobs of JOBS) {
    console.error(`Running ${workload.name} with ${jobs} at once`);
    const entrants = [wbc, playwright].map((tool) => ({ tool, rates: /** @type {number[]} */ ([]) }));
    for (let round = 0; round < options.runs; round++) {
      for (const { tool, rates } of round % 2 ? entrants.toReversed() : entrants) {
        const folder = mkdtempSync(join(scratch, tool.name));
        const command = await tool.batch({ ...options, workload, origin: site.origin, folder }, ROWS, jobs);
        await site.reset();
        rates.push((1000 * ROWS) / (await runToEnd(command)).wholeMs);
        await site.checkEffect(workload, ROWS);
      }
    }
    const [own, peer] = entrants.map(({ rates }) => median(rates));
    table.push([workload.name, `${jobs}`, own.toFixed(1), peer.toFixed(1), `${(own / peer).toFixed(2)}×`]);
  }
}
printRows(table);
site.stop();
