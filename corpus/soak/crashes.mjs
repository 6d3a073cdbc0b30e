// Kills wbc or its browser at random moments, resumes each run, and compares the journal with what the server got.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { processesIn, unlessGone } from '../bench/process.mjs';
import { printRows } from '../bench/report.mjs';
import { browserOf, MARKER, openDesk } from './desk.mjs';
import { PAGES } from './shop.mjs';

const desk = await openDesk('200');
const { shop } = desk;
const flows = /** @type {import('./shop.mjs').Flow[]} */ (Object.keys(PAGES));
const flagsFor = (/** @type {string} */ code) => ['--param', `code=${code}`, '--profile', 'shop', '--yes'];
const latest = async () => (await desk.runs('--limit', 1)).at(-1);

/** How long each flow takes, and how much of that is the browser's start. @type {{ launchMs: number, totalMs: number }[]} */
const usual = [];
for (const flow of flows)
  usual.push(JSON.parse(await desk.wbc('replay', `${flow}.json`, '--json', ...flagsFor(flow))).timings);

/**
 * Says whether the victim was still there.
 * @param {number} index @param {'wbc' | 'browser'} victim @param {string} code
 */
async function replayAndKill(index, victim, code) {
  const { child, ended } = desk.start('replay', `${flows[index]}.json`, ...flagsFor(code));
  // Most kills fall among the steps, where the writes are.
  const from = desk.random() < 0.2 ? 0 : usual[index].launchMs;
  await sleep(from + desk.random() * (usual[index].totalMs - from));
  const browser = unlessGone(() => browserOf(child.pid));
  if (victim === 'wbc') child.kill('SIGKILL');
  else if (browser) unlessGone(() => process.kill(-browser, 'SIGKILL'));
  const { code: exit } = await ended;
  while (processesIn(desk.folder).length > 0) await sleep(5);
  return exit !== 0;
}

/** @param {import('./desk.mjs').Run} run @param {string[]} writes */
function checkJournal(run, writes) {
  for (const [page, write] of writes.entries()) {
    const [says, got] = [run.steps[2 * page + 1].state, shop.received.get(write) ?? 0];
    assert.ok(got <= 1, `run ${run.run} sent ${write} ${got} times`);
    assert.ok(
      says === 'in_doubt' || got === Number(says === 'confirmed'),
      `run ${run.run}: ${says}, but ${got} arrived`,
    );
    assert.ok(run.state !== 'done' || got === 1, `run ${run.run} is done without ${write}`);
  }
}

/**
 * Does what a person would: looks at the site, settles the doubt and names the next page.
 * @param {import('./desk.mjs').Run} run @param {string[]} writes @param {string} code
 */
async function finish({ run, steps }, writes, code) {
  const doubtful = writes.find((_, page) => steps[2 * page + 1].state === 'in_doubt');
  if (doubtful) await desk.wbc('settle', run, shop.stored.has(doubtful) ? 'done' : 'not-done');
  const next = writes.find((write) => !shop.stored.has(write))?.split(' ')[0];
  await desk.wbc('resume', run, ...flagsFor(code), ...(next ? ['--start-url', shop.origin + next] : []));
}

const tally = { wbc: { done: 0, doubtful: 0, partly_done: 0 }, browser: { done: 0, doubtful: 0, partly_done: 0 } };
for (let [killed, tried] = [0, 0]; killed < desk.count; tried++) {
  const [index, victim, code] = [killed % flows.length, killed % 2 ? 'wbc' : 'browser', `${MARKER}-${tried}`];
  const writes = PAGES[flows[index]].map((path) => `${path} ${code}`);
  const before = await latest();
  if (!(await replayAndKill(index, /** @type {'wbc' | 'browser'} */ (victim), code))) continue;
  const cut = await latest();
  if (!cut || cut.run === before?.run) {
    assert.ok(!shop.received.has(writes[0]), 'a run that is not in the journal has written');
    continue;
  }
  killed += 1;
  checkJournal(cut, writes);

  await desk.start('resume', cut.run, ...flagsFor(code)).ended;
  const resumed = /** @type {import('./desk.mjs').Run} */ (await latest());
  checkJournal(resumed, writes);
  const counts = /** @type {Record<string, number>} */ (tally[/** @type {'wbc' | 'browser'} */ (victim)]);
  assert.ok(resumed.state in counts, `run ${resumed.run} is ${resumed.state} after its resume`);
  counts[resumed.state] += 1;
  assert.deepEqual(await desk.runs('--open'), resumed.state === 'done' ? [] : [resumed]);

  await finish(resumed, writes, code);
  for (const write of writes) assert.equal(shop.received.get(write), 1, `${write} after a person's help`);
}
assert.deepEqual(desk.leaks(), []);

printRows([
  ['Killed', 'Done after resume', 'Listed as doubtful', 'Listed as partly done'],
  ...Object.entries(tally).map(([victim, counts]) => [victim, ...Object.values(counts).map(String)]),
]);
console.log("\nNo write arrived twice, and with a person's help every one arrived.");
