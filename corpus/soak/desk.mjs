// A folder with a home of its own, signed in to the shop, in which `wbc` runs.

import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

import { makeScratch, TARGET } from '../bench/paths.mjs';
import { PAGES, Shop } from './shop.mjs';

/** Every value starts with it, so that a leak can be searched for. */
export const MARKER = 'Zyx7quince';

/**
 * @typedef {object} Run One entry of `wbc runs --json`.
 * @property {number} run
 * @property {number | null} row
 * @property {string} state
 * @property {string | null} status
 * @property {{ state: string }[]} steps
 */

/** @param {string} count The default of `--count`. */
export async function openDesk(count) {
  const { values } = parseArgs({
    options: {
      wbc: { type: 'string', default: join(TARGET, 'release/wbc') },
      count: { type: 'string', default: count },
      seed: { type: 'string', default: '1' },
    },
  });
  const [folder, shop] = [makeScratch(), await Shop.start()];
  // A killed wbc cannot remove its browser's profile, so that goes with this folder.
  mkdirSync(join(folder, 'tmp'));
  const start = (/** @type {(string | number)[]} */ ...args) => startOn('home', ...args);

  /** Each machine is a home in the folder. @param {string} machine @param {(string | number)[]} args */
  function startOn(machine, ...args) {
    const env = { ...process.env, WBC_HOME: join(folder, machine), TMPDIR: join(folder, 'tmp') };
    const child = spawn(resolve(values.wbc), args.map(String), { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const out = /** @type {string[]} */ ([]);
    child.stdout.on('data', (chunk) => out.push(chunk));
    const ended = Promise.all([text(child.stderr), once(child, 'close')]);
    return { child, ended: ended.then(([stderr, [code]]) => ({ code, stdout: out.join(''), stderr })) };
  }

  /** For a command that must succeed. @param {(string | number)[]} args */
  async function wbc(...args) {
    const { code, stdout, stderr } = await start(...args).ended;
    if (code !== 0) throw new Error(`wbc ${args[0]} exited with ${code}: ${stderr}`);
    return stdout;
  }

  for (const flow of /** @type {import('./shop.mjs').Flow[]} */ (Object.keys(PAGES)))
    writeFileSync(join(folder, `${flow}.json`), JSON.stringify(shop.workflow(flow)));
  writeFileSync(join(folder, 'state.json'), JSON.stringify(shop.storageState()));
  await wbc('login', '--profile', 'shop', '--import', 'state.json');

  let draws = 0;
  return {
    folder,
    shop,
    start,
    startOn,
    wbc,
    count: Number(values.count),
    /** From 0 up to 1. */
    random: () => createHash('sha256').update(`${values.seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32,
    /** @param {(string | number)[]} args @returns {Promise<Run[]>} */
    runs: async (...args) => JSON.parse(await wbc('runs', '--json', ...args)),
    /** The files in the home that hold a value. */
    leaks: () =>
      readdirSync(join(folder, 'home'), { recursive: true, withFileTypes: true })
        .filter((file) => file.isFile() && readFileSync(join(file.parentPath, file.name)).includes(MARKER))
        .map((file) => file.name),
  };
}

/** The browser that this process launched. @param {number | undefined} pid */
export function browserOf(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return Number(
    threads
      .map((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8'))
      .join(' ')
      .trim()
      .split(' ')[0],
  );
}
