// Where things are, wherever a script is started from.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const CORPUS = fileURLToPath(new URL('..', import.meta.url));

export const ROOT = resolve(CORPUS, '..');
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target');

/** @param {string} name An npm package from package.json. */
export function packageFolder(name) {
  const folder = join(CORPUS, 'node_modules', name);
  if (!existsSync(folder)) throw new Error(`${name} is missing; run: npm ci --prefix corpus`);
  return folder;
}
