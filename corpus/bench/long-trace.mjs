// Writes the `webbrain-trace/1` of an agent that works through a stockroom: it searches for an item, opens the result,
// types a shelf mark and saves it. What it types comes back in links and headings.

import { randomBytes } from 'node:crypto';
import { closeSync, openSync, writeSync } from 'node:fs';

export const STEPS = 100;
export const TYPED_VALUES = 50;

const ORIGIN = 'https://stockroom.test';
const RUN_ID = 'run_stockroom';
const STARTED_AT = Date.UTC(2026, 0, 1);
const SECTIONS = 'Overview Items Orders Deliveries Returns Suppliers Reports Settings'.split(' ');
const COLOURS = 'amber coral indigo ivory olive'.split(' ');
const GOODS = 'kettle ladle skillet teapot whisk'.split(' ');
const MAKERS = 'Ashdown Birchley Calder Dunmore Elmstead Fenwick Garside Holloway Ingram Jarrow Kendal Lowther'.split(
  ' ',
);

/**
 * @typedef {object} Shape
 * @property {number} reads How many times the agent reads the tree before each action.
 * @property {number} screenshotBytes The size of the screenshot after each read; 0 for none.
 *
 * @typedef {{ name: string, args: object, result: object }} Call
 * @typedef {{ url: string, tree: string, refs: Record<'field' | 'button' | 'result' | 'clock', string> }} Page
 */

/**
 * @param {string} path
 * @param {Shape} shape
 * @returns {number} The count of events.
 */
export function writeTrace(path, shape) {
  const file = openSync(path, 'w');
  const run = {
    runId: RUN_ID,
    startedAt: STARTED_AT,
    status: 'done',
    mode: 'act',
    userMessage: 'Give each item on my list its new shelf mark.',
    tabUrl: `${ORIGIN}/items`,
    tabTitle: 'Stockroom',
  };
  writeSync(file, `{"schema":"webbrain-trace/1","run":${JSON.stringify(run)},"events":[`);
  let seq = 0;
  for (const event of events(shape)) {
    seq += 1;
    writeSync(
      file,
      (seq > 1 ? ',\n' : '') + JSON.stringify({ runId: RUN_ID, seq, ts: STARTED_AT + seq * 500, ...event }),
    );
  }
  writeSync(file, ']}');
  closeSync(file);
  return seq;
}

/** @param {Shape} shape */
function* events({ reads, screenshotBytes }) {
  let step = 0;
  for (const call of calls(reads)) {
    step += 1;
    const toolCalls = [{ id: `call_${step}`, name: call.name, args: JSON.stringify(call.args) }];
    const usage = { prompt_tokens: 900 + 400 * step, completion_tokens: 30 };
    yield { kind: 'llm_request', data: { step, model: 'sample', messageCount: 2 * step, toolsCount: 49 } };
    yield { kind: 'llm_response', data: { step, model: 'sample', content: null, toolCalls, usage, latencyMs: 300 } };
    yield { kind: 'tool', data: { step, ...call, latencyMs: 100 } };
    if (screenshotBytes > 0 && call.name === 'get_accessibility_tree') {
      const pixels = randomBytes(Math.round(screenshotBytes * 0.75)).toString('base64');
      yield {
        kind: 'screenshot',
        data: { step, caption: 'viewport', screenshot_base64: `data:image/png;base64,${pixels}` },
      };
    }
  }
}

/** @param {number} reads @returns {Generator<Call>} */
function* calls(reads) {
  // A clock ticks on the page, so that no two reads are the same and none can be skipped as a repeat.
  const read = (/** @type {Page} */ { tree, refs }) =>
    Array.from({ length: reads }, (_, seconds) => ({
      name: 'get_accessibility_tree',
      args: { filter: 'all' },
      result: { pageContent: `${tree}\ngeneric "Updated ${seconds} s ago" [${refs.clock}]` },
    }));
  let list = page(0, '/items', 'Items');
  for (let round = 0; round < STEPS / 4; round += 1) {
    const item = `${COLOURS[round % COLOURS.length]} ${GOODS[Math.floor(round / COLOURS.length)]}`;
    const link = { name: `Classic ${item}`, path: `/items/${5000 + round}` };
    const mark = `QX${700 + round}`;
    const results = page(3 * round + 1, `/search?q=${encodeURIComponent(item)}`, `Results for ${item}`, { link });
    const record = page(3 * round + 2, link.path, link.name, { form: ['Shelf mark', 'Save'] });
    const saved = page(3 * round + 3, '/items?done=saved', `Moved to ${mark}`);

    yield* [...read(list), type(list, 'Find an item', 'q', item, results)];
    yield* [
      ...read(results),
      click(results.refs.result, { tag: 'a', name: link.name, href: link.path }, results, record),
    ];
    yield* [...read(record), type(record, 'Shelf mark', 'shelf', mark)];
    yield* [...read(record), click(record.refs.button, { tag: 'button', name: 'Save' }, record, saved)];
    list = saved;
  }
  const report = { summary: 'Every item has its new shelf mark.', outcome: 'success' };
  yield* [
    ...read(list),
    { name: 'done', args: report, result: { done: true, ...report, verification: { pageUrl: list.url } } },
  ];
}

/**
 * A page of about 60 nodes.
 * @param {number} number Refs differ from page to page.
 * @param {string} path
 * @param {string} heading
 * @param {{ form?: string[], link?: { name: string, path: string } }} [parts] The names of its field and button, and a result.
 * @returns {Page}
 */
function page(number, path, heading, { form: [field, button] = ['Find an item', 'Search'], link } = {}) {
  let refCount = 0;
  const newRef = () => `ref_${100_000_000_000 + number}${++refCount}`;
  const refs = { field: newRef(), button: newRef(), result: newRef(), clock: newRef() };
  /** @type {(name: string, href: string, ref: string) => string[]} */
  const row = (name, href, ref) => [
    `  listitem "${name} In stock Reorder" [${newRef()}]`,
    `   link "${name}" [${ref}] href="${href}"`,
    `   generic "In stock" [${newRef()}]`,
    `   button "Reorder" [${newRef()}] type="button"`,
  ];
  const lines = [
    `navigation [${newRef()}]`,
    ...SECTIONS.map((name) => ` link "${name}" [${newRef()}] href="/${name.toLowerCase()}"`),
    `main [${newRef()}]`,
    ` heading "${heading}" [${newRef()}]`,
    ` form [${newRef()}]`,
    `  textbox "${field}" [${refs.field}] type="text"`,
    `  button "${button}" [${refs.button}] type="submit"`,
    ` list [${newRef()}]`,
    ...(link ? row(link.name, link.path, refs.result) : []),
    ...MAKERS.slice(link ? 2 : 1).flatMap((maker, index) =>
      row(`${maker} tray no. ${number + index}`, `/items/${1000 + number + index}`, newRef()),
    ),
  ];
  return { url: ORIGIN + path, tree: lines.join('\n'), refs };
}

/** @type {(from: Page, to: Page) => object} */
const moved = (from, to) => ({ pageUrlChanged: true, previousUrl: from.url, currentUrl: to.url });

/** @type {(on: Page, labelText: string, name: string, text: string, submitsTo?: Page) => Call} */
function type(on, labelText, name, text, submitsTo) {
  const ref_id = on.refs.field;
  const fieldMeta = { tag: 'input', type: 'text', name, id: name, labelText };
  return {
    name: 'set_field',
    args: { ref_id, text, submit: submitsTo !== undefined },
    result: {
      success: true,
      method: 'set_field',
      ref_id,
      verified: true,
      fieldMeta,
      ...(submitsTo && moved(on, submitsTo)),
    },
  };
}

/** @type {(ref_id: string, element: object, from: Page, to: Page) => Call} */
function click(ref_id, element, from, to) {
  const effect = { verified: true, observedEffects: ['url'], ...moved(from, to) };
  return {
    name: 'click_ax',
    args: { ref_id },
    result: { success: true, method: 'click_ax', ref_id, ...element, ...effect },
  };
}
