// A person at the page: trusted input, at a human pace.

import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import { Tabs } from './tabs.mjs';

const PAUSE_MS = 60;
const SETTLE_MS = 350;
const PATIENCE_MS = 10_000;

/**
 * @typedef {import('playwright-core').Locator} Locator
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./scenarios.mjs').Step} Step
 * @typedef {(step: Step, find: (selector: string) => Locator) => Promise<void>} Observer Called before each step.
 */

/** @type {Record<string, (target: Locator, step: any, find: (selector: string) => Locator) => Promise<unknown>>} */
const ACTIONS = {
  click: (target) => target.click(),
  doubleClick: (target) => target.dblclick(),
  upload: (target) => target.click(),
  hover: (target) => target.hover(),
  see: (target) => target.waitFor(),
  press: (target, { key }) => target.press(key),

  async type(target, { text }) {
    const { keyboard } = target.page();
    const field = await target.elementHandle();
    if (!(await field?.evaluate((node) => node.matches(':focus')))) await target.click();
    if (await field?.evaluate((/** @type {any} */ node) => node.value ?? node.textContent)) {
      await keyboard.press('ControlOrMeta+a');
    }
    await keyboard.type(text, { delay: 4 });
  },

  async date(target, { text }) {
    const [year, month, day] = text.split('-');
    await target.click({ position: { x: 10, y: 10 } });
    await target.page().keyboard.type(month + day + year, { delay: 4 });
  },

  // By arrow keys, because Playwright's `selectOption` sends events that are not trusted.
  async select(target, { option }) {
    const distance = await target.evaluate(
      (/** @type {HTMLSelectElement} */ select, label) =>
        [...select.options].findIndex((option) => option.label === label) - select.selectedIndex,
      option,
    );
    for (let left = Math.abs(distance); left > 0; left--) await target.press(distance > 0 ? 'ArrowDown' : 'ArrowUp');
  },

  drag: (target, { to }, find) => target.dragTo(find(to), { steps: 8 }),

  async scroll(target, { by }) {
    await target.hover();
    await target.page().mouse.wheel(0, by);
    await sleep(SETTLE_MS);
  },
};

/**
 * Performs a version's steps, and throws unless the server then holds exactly its writes.
 * @param {Page} page
 * @param {import('./scenarios.mjs').Version} version
 * @param {import('../run.mjs').Setting} setting
 * @param {Observer} [observe]
 */
export async function demonstrate(page, { steps, writes }, { scenario, stage, folder }, observe) {
  page.context().setDefaultTimeout(PATIENCE_MS);
  const isQuiet = watchRequests(page.context());
  const tabs = new Tabs(page, folder);
  await page.waitForURL(/^http/);

  for (const step of steps) {
    await sleep(PAUSE_MS);
    await until(isQuiet);
    /** @type {Page | import('playwright-core').FrameLocator} */
    let scope = tabs.pageOf(step);
    for (const frame of step.frames ?? []) scope = scope.frameLocator(frame);
    const find = (/** @type {string} */ selector) => scope.locator(selector);
    await observe?.(step, find);
    await tabs.perform(step, () => ACTIONS[step.action](find(step.target), step, find));
  }

  await until(async () => (await stage.log()).writes.length >= writes.length);
  await until(isQuiet);
  await sleep(SETTLE_MS);
  const log = await stage.log();
  const received = scenario.browserResends ? [...new Set(log.writes)] : log.writes;
  if (!isDeepStrictEqual(received, writes) || !scenario.views.every((view) => log.views.includes(view))) {
    throw new Error(`the person's steps had the wrong effect\nexpected ${writes}\nreceived ${received}`);
  }
}

/**
 * @param {import('playwright-core').BrowserContext} context
 * @returns {() => boolean} Whether no request is in flight.
 */
function watchRequests(context) {
  /** @type {Set<import('playwright-core').Request>} */
  const inFlight = new Set();
  context.on('request', (request) => inFlight.add(request));
  context.on('response', (response) => inFlight.delete(response.request()));
  context.on('requestfailed', (request) => inFlight.delete(request));
  return () => inFlight.size === 0;
}

/**
 * Gives up quietly: the check of the log says what went wrong.
 * @param {() => boolean | Promise<boolean>} holds
 */
async function until(holds) {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await holds()) && performance.now() < deadline) await sleep(20);
}
