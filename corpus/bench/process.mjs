// Runs a tool, and times it until everything that it started has gone.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const RUN_TIMEOUT_MS = 300_000;

/**
 * @typedef {object} Command
 * @property {string} program
 * @property {string[]} args
 * @property {string} folder The working folder, which nothing else uses.
 * @property {Record<string, string>} [env]
 * @property {string} [stdin]
 *
 * @typedef {{ text: string, at: number }} Line A line of standard output, and when it arrived in ms.
 */

/**
 * @param {Command} command
 * @returns {Promise<{ lines: Line[], wholeMs: number }>}
 */
export async function runToEnd({ program, args, folder, env, stdin }) {
  const killAll = () => processesIn(folder).forEach(kill);
  // On an interrupt this must come before the folder is removed.
  process.prependListener('exit', killAll);
  try {
    /** @type {Line[]} */
    const lines = [];
    let stderr = '';
    const started = performance.now();
    const deadline = AbortSignal.timeout(RUN_TIMEOUT_MS);
    const child = spawn(program, args, { cwd: folder, env: { ...process.env, ...env } });
    createInterface(child.stdout).on('line', (text) => lines.push({ text, at: performance.now() }));
    child.stderr.on('data', (chunk) => (stderr += chunk));
    child.stdin.end(stdin);

    const [code, signal] = await once(child, 'close', { signal: deadline });
    if (code !== 0) throw new Error([`exit ${code ?? signal}`, ...lines.map(({ text }) => text), stderr].join('\n'));
    return { lines, wholeMs: (await emptied(folder, deadline)) - started };
  } finally {
    process.off('exit', killAll);
    killAll();
  }
}

/**
 * When no other process was left in the folder. The search that finds none takes some ms, which are not the tool's.
 * @param {string} folder
 * @param {AbortSignal} [signal]
 */
export async function emptied(folder, signal) {
  for (;;) {
    const at = performance.now();
    if (processesIn(folder).every((pid) => pid === process.pid)) return at;
    await sleep(1, undefined, { signal });
  }
}

/**
 * A run's processes. A daemon or a browser leaves its parent and its process group, but keeps the working folder.
 * @param {string} folder
 */
export function processesIn(folder) {
  const real = realpathSync(folder);
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && unlessGone(() => readlinkSync(`/proc/${pid}/cwd`)) === real);
}

/**
 * Asks about a process that may have exited, or may be another user's.
 * @template T
 * @param {() => T} ask
 */
export function unlessGone(ask) {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

/** @param {number} pid */
function kill(pid) {
  unlessGone(() => process.kill(pid, 'SIGKILL'));
}
