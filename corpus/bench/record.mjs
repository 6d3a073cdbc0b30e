// Times what a person does on a page, with `wbc record` watching and without.

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { firstTab, withBrowser } from '../scenarios/runner/browser.mjs';
import { readOptions } from './options.mjs';
import { makeScratch } from './paths.mjs';
import { median, printRows } from './report.mjs';
import { Site } from './site.mjs';
import { whileRecording } from './tools/wbc-recorded.mjs';

/** Lets the page finish with one gesture before the next. */
const PAUSE_MS = 150;

/** @type {Record<string, (page: import('playwright-core').Page, x: number, y: number) => Promise<void>>} */
const GESTURES = {
  'Pointing at a field': (page, x, y) => page.mouse.move(x, y),
  'Clicking it': (page, x, y) => page.mouse.click(x, y),
  'The first key': (page) => page.keyboard.press('a'),
  'The next key': (page) => page.keyboard.press('b'),
};

const options = readOptions({ runs: '5', only: ['form', 'large', 'huge'] });
const [scratch, site] = [makeScratch(), await Site.start(options.site)];
const table = [['Recorded / not, ms', ...Object.keys(GESTURES)]];
for (const workload of options.workloads) {
  const setting = { ...options, workload, origin: site.origin, folder: scratch };
  /** @type {number[][][]} */
  const [recorded, plain] = [[], []];
  for (let round = 0; round < options.runs; round++) {
    recorded.push(await whileRecording(setting, join(scratch, `${workload.name}-${round}.json`), timeGestures));
    plain.push(
      await withBrowser(options.browser, async (endpoint) => {
        const page = await firstTab(endpoint);
        await page.goto(site.origin + workload.path);
        return timeGestures(page);
      }),
    );
  }
  /** @param {number} index */
  const cell = (index) => [recorded, plain].map((runs) => median(runs.map((run) => run[index])).toFixed(0)).join(' / ');
  table.push([workload.name, ...Object.keys(GESTURES).map((_, index) => cell(index))]);
}
site.stop();
printRows(table);

/** @param {import('playwright-core').Page} page */
async function timeGestures(page) {
  const field = page.locator('form input').first();
  await field.scrollIntoViewIfNeeded();
  const box = await field.boundingBox();
  if (!box) throw new Error('the page shows no field');
  const times = [];
  for (const gesture of Object.values(GESTURES)) {
    await sleep(PAUSE_MS);
    const began = performance.now();
    await gesture(page, box.x + 5, box.y + 5);
    times.push(performance.now() - began);
  }
  if ((await field.inputValue()) !== 'ab') throw new Error('the keys did not reach the field');
  return times;
}
