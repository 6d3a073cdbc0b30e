// Where things are, wherever the benchmark is started from.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const BENCH = fileURLToPath(new URL('.', import.meta.url));

export const ROOT = resolve(BENCH, '../..');
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target');

/** @param {string} name An npm package from package.json. */
export function packageFolder(name) {
  const folder = join(BENCH, 'node_modules', name);
  if (!existsSync(folder)) throw new Error(`${name} is missing; run: npm ci --prefix corpus/bench`);
  return folder;
}
