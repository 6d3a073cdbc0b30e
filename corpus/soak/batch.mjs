// Runs a long batch against a server that fails at random, and watches the memory of wbc and its browser.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

import { processesIn, unlessGone } from '../bench/process.mjs';
import { median, printRows } from '../bench/report.mjs';
import { MARKER, openDesk } from './desk.mjs';

/** @type {import('./shop.mjs').Fault[]} */
const WRITE_FAULTS = ['errorBeforeStoring', 'errorAfterStoring', 'hangUp', 'noAnswer'];
const SHARE_OF_FAULTS = 0.05;

const desk = await openDesk('1000');
const { shop, count } = desk;
const codes = Array.from({ length: count }, (_, index) => `${MARKER}-${index}`);
const writeOf = (/** @type {number | null} */ row) => `/order ${codes[Number(row) - 2]}`;
writeFileSync(join(desk.folder, 'rows.csv'), ['code', ...codes].join('\n'));

/** Proportional set sizes in MiB, so that shared pages count once. @param {number[]} pids */
function memoryOf(pids) {
  const kiB = (/** @type {number} */ pid) =>
    Number(unlessGone(() => readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.match(/^Pss:\s*(\d+)/m)?.[1] ?? 0);
  return pids.reduce((sum, pid) => sum + kiB(pid), 0) / 1024;
}

/** @param {(rows: number, pid: number) => void} onRow */
async function batch(onRow = () => {}) {
  const flags = ['--profile', 'shop', '--jobs', 4, '--timeout', 5, '--halt-after', 20, '--yes', '--json'];
  const { child, ended } = desk.start('batch', 'one-page.json', '--rows', 'rows.csv', ...flags);
  let rows = 0;
  createInterface(child.stdout).on('line', () => onRow(++rows, Number(child.pid)));
  const { stdout, stderr } = await ended;
  assert.ok(!(stdout + stderr).includes(MARKER), 'a value was printed');
  /** @type {{ row: number, status: string, state: string }[]} */
  const results = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const numbers = results.map(({ row }) => row).sort((a, b) => a - b);
  assert.deepEqual(
    numbers,
    codes.map((_, index) => index + 2),
    'each row has one result',
  );
  for (const { row, state } of results) {
    const stored = shop.stored.get(writeOf(row)) ?? 0;
    assert.ok(
      state === 'doubtful' ? stored <= 1 : stored === Number(state === 'done'),
      `row ${row}: ${state}, stored ${stored}`,
    );
  }
  const states = ['done', 'doubtful', 'not_done'].map((state) => results.filter((each) => each.state === state).length);
  return states.map(String);
}

shop.fault = (/** @type {string} */ method) => {
  if (desk.random() >= SHARE_OF_FAULTS) return undefined;
  return method === 'GET' ? 'unavailable' : WRITE_FAULTS[Math.floor(desk.random() * WRITE_FAULTS.length)];
};
/** By tenth of the batch. @type {{ wbc: number[], browser: number[] }[]} */
const memory = Array.from({ length: 10 }, () => ({ wbc: [], browser: [] }));
const passes = [['Pass', 'Done', 'Doubtful', 'Not done']];
const sample = (/** @type {number} */ rows, /** @type {number} */ pid) => {
  if (rows % Math.ceil(count / 100) > 1) return;
  const tenth = memory[Math.min(9, Math.floor((10 * rows) / count))];
  tenth.wbc.push(memoryOf([pid]));
  tenth.browser.push(memoryOf(processesIn(desk.folder).filter((other) => other !== pid)));
};
passes.push(['With faults', ...(await batch(sample))]);
passes.push(['Again, with faults', ...(await batch())]);
assert.ok(
  [...shop.received.values()].every((times) => times === 1),
  'a row was sent twice',
);

shop.fault = () => undefined;
for (const { run, row } of await desk.runs('--open'))
  await desk.wbc('settle', run, shop.stored.has(writeOf(row)) ? 'done' : 'not-done');
passes.push(['After settling', ...(await batch())]);
assert.deepEqual([...shop.stored.values()], Array(count).fill(1), 'each row is stored once');
assert.deepEqual(desk.leaks(), []);

printRows(passes);
printRows([
  ['MiB, from row', ...memory.map((_, tenth) => `${(tenth * count) / 10}`)],
  ['wbc', ...memory.map(({ wbc }) => median(wbc).toFixed(1))],
  ['Browser', ...memory.map(({ browser }) => median(browser).toFixed(0))],
]);
