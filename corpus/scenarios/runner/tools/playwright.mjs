// Playwright replays the demonstration with the locators that its own recorder generates.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';

import { withPage } from '../browser.mjs';
import { demonstrate } from '../person.mjs';
import { Tabs } from '../tabs.mjs';
import { TIMEOUT_SECS } from './timeout.mjs';

/** A generated script closes the browser at once. This lets the last click's request leave first. */
const GRACE_MS = 500;

const AsyncFunction = (async () => {}).constructor;
const quote = JSON.stringify;

/** @typedef {import('../scenarios.mjs').Step} Step */

/** @type {import('../../run.mjs').Tool['attempt']} */
export async function attempt(setting) {
  const { scenario, stage, folder, options } = setting;
  /** @type {{ step: Step, code: string }[]} */
  const script = [];
  await withPage(options.browser, stage.startUrl, (page) =>
    demonstrate(page, scenario.recorded, setting, async (recorded, find) => {
      if (recorded.action === 'see') return;
      const step = { ...recorded, text: recorded.enters && scenario.replayed.values[recorded.enters] };
      script.push({ step, code: await generate(step, find, scenario) });
    }),
  );
  writeFileSync(join(folder, 'script.txt'), script.map(({ code }) => `${code}\n`).join(''));

  await stage.applyChange();
  return withPage(options.browser, stage.startUrl, async (page) => {
    page.context().setDefaultTimeout(TIMEOUT_SECS * 1000);
    const tabs = new Tabs(page, folder);
    try {
      for (const { step, code } of script) {
        await tabs.perform(step, () => AsyncFunction('page', code)(tabs.pageOf(step)));
      }
      return { succeeded: true, message: 'the script ended' };
    } catch (error) {
      return { succeeded: false, message: stripVTControlCharacters(`${error}`).split('\n').slice(0, 3).join('\n') };
    } finally {
      await sleep(GRACE_MS);
    }
  });
}

/**
 * The code for a step that is about to be performed on the recorded page.
 * @param {Step} step
 * @param {(selector: string) => import('playwright-core').Locator} find
 * @param {import('../scenarios.mjs').Scenario} scenario
 */
async function generate(step, find, { recorded, replayed }) {
  /** @param {string} selector */
  const locatorCode = async (selector) => {
    await find(selector).waitFor();
    return `page.${await find(selector).normalize()}`;
  };
  let target = await locatorCode(step.target);
  // Whoever parameterises the script would also do so in the locator of a result that the value produced.
  for (const name of step.uses) target = target.replaceAll(recorded.values[name], replayed.values[name]);

  switch (step.action) {
    case 'type':
      return `await ${target}.click(); await ${target}.fill(${quote(step.text)});`;
    case 'date':
      return `await ${target}.fill(${quote(step.text)});`;
    case 'press':
      return `await ${target}.press(${quote(step.key)});`;
    case 'select': {
      const value = await find(step.target).evaluate(
        (/** @type {HTMLSelectElement} */ select, label) => [...select.options].find((o) => o.label === label)?.value,
        step.option,
      );
      return `await ${target}.selectOption(${quote(value)});`;
    }
    case 'hover':
      return `await ${target}.hover();`;
    case 'drag':
      return `await ${target}.dragTo(${await locatorCode(`${step.to}`)}, { steps: 8 });`;
    case 'scroll':
      return `await ${target}.hover(); await page.mouse.wheel(0, ${step.by});`;
    case 'doubleClick':
      return `await ${target}.dblclick();`;
    default:
      return `await ${target}.${await find(step.target).evaluate(clickMethod)}();`;
  }
}

/**
 * Runs in the page. The recorder turns a click on a checkbox or a radio button into the state that it leaves.
 * @param {HTMLInputElement} element
 */
function clickMethod(element) {
  if (!element.matches('input[type=checkbox], input[type=radio]')) return 'click';
  return element.checked ? 'uncheck' : 'check';
}
