// Runs a batch on three workers of a real Temporal server, while workers are killed and the batch is submitted twice.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { findBrowser } from '../bench/paths.mjs';
import { printRows } from '../bench/report.mjs';
import { MARKER, openDesk } from './desk.mjs';

const KILLS = 8;

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (probe.address());
  await once(probe.close(), 'close');
  return port;
}

/** Starts a program that ends with this one, and waits for a line of it. @param {string} program @param {string[]} args @param {RegExp} ready */
async function serve(program, args, ready) {
  const env = { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: '1' };
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
  process.on('exit', () => child.pid && process.kill(-child.pid, 'SIGKILL'));
  await new Promise((resolve, reject) => {
    child.on('error', reject).on('exit', reject);
    for (const stream of [child.stdout, child.stderr])
      createInterface(stream).on('line', (line) => ready.test(line) && resolve(null));
  });
}

process.env.WBC_TEMPORAL_KEY = randomBytes(32).toString('hex');
const desk = await openDesk('300');
const { shop, count, folder } = desk;
const [port, browserPort] = [await freePort(), await freePort()];
const [address, database] = [`127.0.0.1:${port}`, join(folder, 'temporal.db')];
const quiet = ['--headless', '--dynamic-config-value', 'frontend.enableServerVersionCheck=false'];
await serve(
  'temporal',
  ['server', 'start-dev', '--ip', '127.0.0.1', '--port', `${port}`, '--db-filename', database, ...quiet],
  /Server:/,
);
const remote = [
  '--headless',
  '--no-sandbox',
  '--disable-background-networking',
  `--remote-debugging-port=${browserPort}`,
];
await serve(
  findBrowser(undefined),
  [...remote, `--user-data-dir=${join(folder, 'remote')}`, 'about:blank'],
  /DevTools listening/,
);

const codes = Array.from({ length: count }, (_, index) => `${MARKER}-${index}`);
const writesOf = (/** @type {number | null} */ row) =>
  ['/customer', '/invoice'].map((path) => `${path} ${codes[Number(row) - 2]}`);
writeFileSync(join(folder, 'rows.csv'), ['code', ...codes].join('\n'));
for (const machine of ['second', 'worker0', 'worker1', 'worker2'])
  cpSync(join(folder, 'home/profiles'), join(folder, machine, 'profiles'), { recursive: true });

/** The last worker uses the remote browser. @param {number} index */
const startWorker = (index) =>
  desk.startOn(
    `worker${index}`,
    'worker',
    '--temporal',
    address,
    ...(index === 2 ? ['--cdp', `http://127.0.0.1:${browserPort}`] : []),
  );
const workers = [0, 1, 2].map(startWorker);
process.on('exit', () => workers.forEach(({ child }) => child.kill('SIGKILL')));

const flags = ['--rows', 'rows.csv', '--temporal', address, '--profile', 'shop', '--halt-after', 0, '--yes', '--json'];
const submit = (/** @type {string} */ machine) => desk.startOn(machine, 'batch', 'two-pages.json', ...flags);

/** Checks that each row has one result, and that the result is true. @param {ReturnType<typeof submit>} batch */
async function tally({ ended }) {
  const { stdout, stderr } = await ended;
  assert.ok(stdout && !(stdout + stderr).includes(MARKER), stderr);
  /** @type {{ row: number, state: string }[]} */
  const results = JSON.parse(`[${stdout.trim().replaceAll('\n', ',')}]`);
  assert.deepEqual(
    results.map(({ row }) => row - 2).sort((a, b) => a - b),
    [...codes.keys()],
  );
  for (const { row, state } of results) {
    const stored = writesOf(row).filter((write) => shop.stored.has(write)).length;
    assert.ok(
      ['doubtful', 'partly_done'].includes(state) || stored === (state === 'done' ? 2 : 0),
      `row ${row}: ${state}`,
    );
  }
  const states = [['done'], ['doubtful', 'partly_done'], ['not_done']];
  return states.map((some) => `${results.filter(({ state }) => some.includes(state)).length}`);
}

// No worker can read a row that was sealed with another key. It is refused at once.
const key = process.env.WBC_TEMPORAL_KEY;
process.env.WBC_TEMPORAL_KEY = randomBytes(32).toString('hex');
const stranger = submit('stranger');
process.env.WBC_TEMPORAL_KEY = key;
assert.match((await stranger.ended).stderr, /the same WBC_TEMPORAL_KEY/);
assert.equal(shop.received.size, 0);

// The first submitter is killed too. Its machine then submits again, while a second machine sends the same file.
const first = submit('home');
/** @type {ReturnType<typeof submit>[]} */
let batches = [];
for (let kill = 0; kill < KILLS; kill++) {
  while (shop.received.size < (1.2 * count * (kill + 1)) / KILLS) await sleep(5);
  await sleep(100 * desk.random());
  workers[kill % 3].child.kill('SIGKILL');
  workers[kill % 3] = startWorker(kill % 3);
  if (kill === 0) {
    first.child.kill('SIGKILL');
    await first.ended;
    const away = (await desk.runs('--open')).find(({ status }) => status === null);
    assert.ok(away, 'rows are still queued');
    assert.match((await desk.startOn('home', 'settle', away.run, 'undone').ended).stderr, /may yet run it/);
    batches = [submit('home'), submit('second')];
  }
}
const passes = [['Pass', 'Done', 'For a person', 'Not done']];
passes.push(['With kills', ...(await tally(batches[0]))], ['From a second machine', ...(await tally(batches[1]))]);

// A person undoes what the doubtful rows have left half done.
const held = await desk.runs('--open');
assert.ok(
  [...shop.received.values()].every((times) => times === 1),
  'a row was sent twice',
);
for (const { run, row } of held) {
  const isWhole = writesOf(row).every((write) => shop.stored.has(write));
  if (!isWhole) writesOf(row).forEach((write) => shop.stored.delete(write));
  await desk.wbc('settle', run, isWhole ? 'finished' : 'undone');
}
passes.push(['After settling', ...(await tally(submit('home')))]);
assert.deepEqual([...shop.stored.values()], Array(2 * count).fill(1), 'each write is stored once');

const temporal = (/** @type {string[]} */ ...args) =>
  execFileSync('temporal', [...args, '--address', address, '-o', 'json'], { encoding: 'utf8' });
const [{ execution }] = JSON.parse(
  temporal('workflow', 'list', '--limit', '1', '--query', "ExecutionStatus='Completed'"),
);
const payloads = [...temporal('workflow', 'show', '-w', execution.workflowId).matchAll(/"data": "([^"]+)"/g)];
assert.ok(payloads.length >= 4, 'the history has no payloads');
const history = readdirSync(folder)
  .filter((name) => name.startsWith('temporal.db'))
  .map((name) => readFileSync(join(folder, name)));
history.push(...payloads.map(([, data]) => Buffer.from(Buffer.from(data, 'base64').toString(), 'base64')));
assert.ok(
  history.every((bytes) => !bytes.includes(MARKER) && !bytes.includes('/customer')),
  'the history can be read',
);
assert.deepEqual(desk.leaks(), []);

for (const { child } of workers) child.kill('SIGTERM');
for (const { code, stderr } of await Promise.all(workers.map(({ ended }) => ended)))
  assert.ok(code === 0 && stderr.includes('Working on') && !stderr.includes(MARKER), stderr);
printRows(passes);
process.exit();
