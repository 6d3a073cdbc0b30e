// Times everyday commands in a home that is nearly empty, and in one that has seen years of use.

import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

import { writeTrace } from './long-trace.mjs';
import { readOptions } from './options.mjs';
import { makeScratch } from './paths.mjs';
import { median, printRows } from './report.mjs';
import { Site } from './site.mjs';
import { environment, prepare } from './tools/wbc.mjs';

/** @typedef {{ workflows: number, runs: number, rows: number, reads: number }} Size */
/** @type {Record<string, Size>} */
const SIZES = {
  Small: { workflows: 1, runs: 1, rows: 1, reads: 1 },
  Large: { workflows: 1000, runs: 100_000, rows: 100_000, reads: 100 },
};
const DENIED = 5;

const CLIENT = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
const LIST_TOOLS = [
  { id: 1, method: 'initialize', params: CLIENT },
  { method: 'notifications/initialized' },
  { id: 2, method: 'tools/list' },
].map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

/** @typedef {{ name: string, args: string, input?: string, exit?: number }} Task */
/** @type {Task[]} */
const TASKS = [
  { name: '`list`', args: 'list' },
  { name: '`show NAME`', args: 'show task-0' },
  { name: '`runs`', args: 'runs' },
  { name: '`runs RUN`', args: 'runs 1' },
  { name: '`replay NAME`', args: 'replay task-0 --params values.json' },
  { name: '`replay NAME --browser firefox`', args: 'replay task-0 --params values.json --browser firefox' },
  { name: '`batch`, up to its question', args: 'batch unapproved.json --rows rows.jsonl', exit: DENIED },
  { name: '`mcp`, up to its list of tools', args: 'mcp', input: LIST_TOOLS.join('') },
  { name: '`chat`, with `/workflow`', args: 'chat --headless', input: '/workflow\n' },
  { name: '`convert --to atif`', args: 'convert long.json --to atif -o converted' },
  { name: '`convert --to otlp`', args: 'convert long.json --to otlp -o converted' },
  { name: '`convert --to markdown`', args: 'convert long.json --to markdown -o converted' },
  { name: '`doctor`', args: 'doctor' },
];

const options = readOptions({ runs: '5', only: ['form'] });
const [scratch, site] = [makeScratch(), await Site.start(options.site)];
/** @type {number[][]} */
const columns = [];
for (const [name, size] of Object.entries(SIZES)) {
  const setting = { ...options, workload: options.workloads[0], origin: site.origin, folder: join(scratch, name) };
  await furnish(setting, size);
  columns.push(TASKS.map((task) => median(Array.from({ length: options.runs }, () => time(setting, task)))));
}
site.stop();
printRows([
  ['Whole process, ms', ...Object.keys(SIZES)],
  ...TASKS.map(({ name }, row) => [name, ...columns.map((column) => column[row].toFixed(0))]),
]);

/** @param {import('./run.mjs').Setting} setting @param {Omit<Task, 'name'>} task */
function time(setting, { args, input, exit = 0 }) {
  const [env, began] = [{ ...process.env, ...environment(setting) }, performance.now()];
  const { status, stderr } = spawnSync(setting.wbc, args.split(' '), {
    cwd: setting.folder,
    env,
    input,
    maxBuffer: 1e8,
  });
  if (status !== exit) throw new Error(`wbc ${args} exited with ${status}:\n${stderr}`);
  return performance.now() - began;
}

/** @param {import('./run.mjs').Setting} setting @param {Size} size */
async function furnish(setting, { workflows, runs, rows, reads }) {
  const path = (/** @type {string} */ name) => join(setting.folder, name);
  mkdirSync(setting.folder);
  await prepare(setting);
  const [workflow, values] = ['workflow', 'values'].map((name) =>
    JSON.parse(readFileSync(path(`${name}.json`), 'utf8')),
  );
  for (let number = 0; number < workflows; number++) {
    time(setting, { args: `import workflow.json --name task-${number}` });
    if (number % 5 === 0) time(setting, { args: `approve task-${number}` });
  }
  time(setting, { args: 'replay task-0 --params values.json' });
  repeatFirstRun(path('home/wbc.sqlite'), runs);

  writeFileSync(path('unapproved.json'), JSON.stringify({ ...workflow, steps: workflow.steps.slice(0, -1) }));
  const [column] = Object.keys(values);
  const row = (/** @type {unknown} */ _, /** @type {number} */ index) =>
    JSON.stringify({ ...values, [column]: `${index}` });
  writeFileSync(path('rows.jsonl'), Array.from({ length: rows }, row).join('\n'));
  writeTrace(path('long.json'), { reads, screenshotBytes: 0 });
}

/** Replaying that often would take hours. One copy in a hundred is left in doubt. @param {string} path @param {number} runs */
function repeatFirstRun(path, runs) {
  using database = new DatabaseSync(path);
  const columnsOf = database.prepare('SELECT group_concat(name) AS names FROM pragma_table_info(?) WHERE cid > 0');
  const [ofRun, ofEntry] = ['runs', 'entries'].map((table) => columnsOf.get(table)?.names);
  database.exec(`
    WITH RECURSIVE copies (copy) AS (VALUES (1) UNION ALL SELECT copy + 1 FROM copies WHERE copy < ${runs})
    INSERT INTO runs SELECT copy, ${ofRun} FROM copies, runs WHERE copy > 1 AND id = 1;
    INSERT INTO entries SELECT id, ${ofEntry} FROM runs, entries WHERE id > 1 AND run = 1;
    UPDATE runs SET status = 'unconfirmed', is_open = 1 WHERE id % 100 = 0`);
}
