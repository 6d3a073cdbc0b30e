// Where things are, wherever a script is started from.

import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

const CORPUS = resolve(import.meta.dirname, '..');

export const ROOT = resolve(CORPUS, '..');
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target');

/** @param {string} name An npm package from package.json. */
export function packageFolder(name) {
  const folder = join(CORPUS, 'node_modules', name);
  if (!existsSync(folder)) throw new Error(`${name} is missing; run: npm ci --prefix corpus`);
  return folder;
}

/** @param {string | undefined} given The value of `--browser`. */
export function findBrowser(given) {
  const browser = given ?? onPath('chromium-headless-shell') ?? onPath('chromium');
  if (!browser || !existsSync(browser)) throw new Error('no browser found; give its path with --browser');
  return resolve(browser);
}

/** @param {string} program */
function onPath(program) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}

/** A folder that is removed when this process exits. */
export function makeScratch() {
  // Not the system's temporary folder: that is often in memory, where wbc's journal would sync for free.
  mkdirSync(TARGET, { recursive: true });
  const scratch = mkdtempSync(join(TARGET, 'bench-'));
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
  process.on('SIGINT', () => process.exit(130));
  return scratch;
}
