// Looks for values in the files that wbc wrote.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

// A shorter value turns up by chance, in a timing or an id.
const SHORTEST = 5;

/**
 * @param {import('./scenarios.mjs').Scenario} scenario
 * @param {string} folder
 * @returns {string[]}
 */
export function findLeaks({ recorded, replayed, secrets, coincidences }, folder) {
  const valuesOf = (/** @type {string[]} */ names) =>
    names.flatMap((name) => [recorded.values[name], replayed.values[name]]);
  const names = Object.keys(recorded.values).filter((name) => !coincidences.includes(name));
  const home = existsSync(join(folder, 'home')) ? readdirSync(join(folder, 'home'), { recursive: true }) : [];

  /** @type {(files: string[], values: string[]) => string[]} */
  const search = (files, values) =>
    files
      .filter((file) => statSync(join(folder, file), { throwIfNoEntry: false })?.isFile())
      .flatMap((file) => {
        const text = readFileSync(join(folder, file), 'utf8');
        return values.filter((value) => holds(text, value)).map((value) => `${file} holds ${JSON.stringify(value)}`);
      });
  return [
    ...search(['workflow.json', 'compile.log', ...home.map((file) => join('home', `${file}`))], valuesOf(names)),
    // A replay is never told the recorded values, so to it they are page text like any other.
    ...search(
      ['replay.log'],
      names.map((name) => replayed.values[name]),
    ),
    ...search(['trace.json', 'record.log'], valuesOf(secrets)),
  ];
}

/**
 * In any case, and as it is or escaped for JSON or a URL. A number counts only outside a longer one.
 * @param {string} text
 * @param {string} value
 */
function holds(text, value) {
  if (value.length < SHORTEST) return false;
  if (/^\d+$/.test(value)) return new RegExp(`(?<![\\da-f.])${value}(?![\\da-f])`).test(text);
  const formEncoded = new URLSearchParams({ value }).toString().slice('value='.length);
  const spellings = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), formEncoded];
  return new RegExp(spellings.map(RegExp.escape).join('|'), 'i').test(text);
}
