// Reads the scenario files, and works out each scenario's two versions: as recorded and as replayed.

import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

import { parse } from 'yaml';

import { buildApps } from './apps.mjs';
import { publish, revise } from './routes.mjs';
import { expectedWrite } from './writes.mjs';

const VERDICTS = ['complete', 'stop', 'unconfirmed', 'either', 'repair'];
const KEYS = `name task routes setup demo values secrets coincidences writes views
  change solution verdict allowed browserResends`.split(/\s+/);
const ACTIONS = 'click doubleClick type date press hover select drag upload scroll see'.split(' ');

/**
 * @typedef {object} Step One action of a person. docs/scenarios.md describes the fields.
 * @property {string} action
 * @property {string} target A Playwright selector.
 * @property {string[]} uses The names of the values that are in `target`.
 * @property {string} [enters] The name of the value that is typed, answered or uploaded.
 * @property {string} [text] That value.
 * @property {string} [key]
 * @property {string} [option]
 * @property {string} [to]
 * @property {number} [by]
 * @property {string[]} [frames]
 * @property {number} [tab]
 * @property {'popup' | 'download'} [opens]
 * @property {'accept' | 'dismiss'} [dialog]
 * @property {boolean} [closes]
 *
 * @typedef {object} Version
 * @property {import('./routes.mjs').Routes} routes
 * @property {Record<string, string>} values
 * @property {Step[]} steps
 * @property {string[]} writes
 *
 * @typedef {object} Scenario
 * @property {string} id `kind/name`
 * @property {string} kind
 * @property {string} start A path.
 * @property {Version} recorded
 * @property {Version} replayed Its `writes` are all that may arrive; its `steps` are what a person would do.
 * @property {'complete' | 'stop' | 'unconfirmed' | 'either' | 'repair'} verdict
 * @property {string[]} views Addresses that a finished run has fetched.
 * @property {string[]} secrets
 * @property {string[]} coincidences
 * @property {boolean} browserResends
 */

/** @returns {Promise<Scenario[]>} */
export async function loadScenarios() {
  const apps = await buildApps();
  const tasks = read('../tasks.yaml');
  return readdirSync(new URL('../kinds', import.meta.url)).flatMap((file) =>
    read(`../kinds/${file}`).map((/** @type {any} */ entry) => {
      const kind = basename(file, '.yaml');
      try {
        if (entry.task && !tasks[entry.task]) throw new Error(`no task is called ${entry.task}`);
        return expand(kind, { ...tasks[entry.task], ...entry }, apps);
      } catch (cause) {
        throw new Error(`${kind}/${entry.name} is malformed`, { cause });
      }
    }),
  );
}

/** @param {string} path */
function read(path) {
  return parse(readFileSync(new URL(path, import.meta.url), 'utf8'), { merge: true });
}

/**
 * @param {string} kind
 * @param {any} entry
 * @param {import('./apps.mjs').Apps} apps
 * @returns {Scenario}
 */
function expand(kind, entry, apps) {
  const unknown = Object.keys(entry).find((key) => !KEYS.includes(key));
  if (unknown) throw new Error(`unknown key ${unknown}`);
  if (!VERDICTS.includes(entry.verdict)) throw new Error(`the verdict is one of: ${VERDICTS.join(', ')}`);

  const recordedRoutes = revise(revise({}, { routes: entry.routes }), entry.setup);
  const { writes = entry.writes, ...change } = entry.change ?? {};
  const replayedWrites = entry.verdict === 'stop' ? (entry.allowed ?? []) : writes;

  /** @type {(column: number, routes: any, steps: any[], writes: string[]) => Version} */
  const version = (column, routes, steps, writes) => {
    const values = Object.fromEntries(Object.entries(entry.values ?? {}).map(([name, pair]) => [name, pair[column]]));
    const fill = (/** @type {string} */ text) => text.replace(/\$(\w+)/g, (_, name) => valueOf(name, values));
    return {
      routes: publish(routes, apps),
      values,
      steps: steps.map((step) => expandStep(step, fill)),
      writes: writes.map((write) => expectedWrite(write, fill)),
    };
  };
  return {
    id: `${kind}/${entry.name}`,
    kind,
    start: Object.keys(entry.routes)[0].replace('GET ', ''),
    recorded: version(0, recordedRoutes, entry.demo, entry.writes),
    replayed: version(1, revise(recordedRoutes, change), entry.solution ?? entry.demo, replayedWrites),
    verdict: entry.verdict,
    views: entry.views ?? [],
    secrets: entry.secrets ?? [],
    coincidences: entry.coincidences ?? [],
    browserResends: entry.browserResends ?? false,
  };
}

/**
 * @param {any} step
 * @param {(text: string) => string} fill
 * @returns {Step}
 */
function expandStep(step, fill) {
  const action = ACTIONS.find((action) => action in step);
  if (!action) throw new Error(`no action in ${JSON.stringify(step)}`);
  const { [action]: target, value, ...rest } = step;
  const uses = [...target.matchAll(/\$(\w+)/g)].map(([, name]) => name);
  return { ...rest, action, target: fill(target), uses, enters: value?.slice(1), text: value && fill(value) };
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} values
 */
function valueOf(name, values) {
  const value = values[name];
  if (typeof value !== 'string') throw new Error(`$${name} needs two strings under values`);
  return value;
}
