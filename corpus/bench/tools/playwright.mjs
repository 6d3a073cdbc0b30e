// A workload as a Playwright library script.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { packageFolder } from '../paths.mjs';
import { finalHeading } from '../workloads.mjs';

export const name = 'playwright';

const quote = JSON.stringify;

/** @type {import('../run.mjs').Tool['prepare']} */
export function prepare(setting) {
  const { workload, origin } = setting;
  const command = commandOf(
    setting,
    `const page = await browser.newPage();
    await page.goto(${quote(origin + workload.path)});
    const started = performance.now();
    ${stepsOf(setting)}
    console.log(performance.now() - started);`,
  );
  return { command, stepsMs: ([line]) => Number(line.text) };
}

/**
 * The workload many times over, each time in a fresh context.
 * @param {import('../run.mjs').Setting} setting
 * @param {number} rows
 * @param {number} jobs
 */
export function batch(setting, rows, jobs) {
  return commandOf(
    setting,
    `let left = ${rows};
    await Promise.all(Array.from({ length: ${jobs} }, async () => {
      while (left-- > 0) {
        const context = await browser.newContext();
        const page = await context.newPage();
        await page.goto(${quote(setting.origin + setting.workload.path)});
        ${stepsOf(setting)}
        await context.close();
      }
    }));`,
  );
}

/**
 * @param {import('../run.mjs').Setting} setting
 * @param {string} body Code that has a `browser`.
 * @returns {import('../process.mjs').Command}
 */
function commandOf({ folder, browser }, body) {
  // CommonJS, because Playwright loads faster through `require` than through `import`.
  const script = join(folder, 'script.cjs');
  writeFileSync(
    script,
    `const { chromium } = require(${quote(packageFolder('playwright-core'))});
    (async () => {
      const browser = await chromium.launch({ executablePath: ${quote(browser)} });
      ${body}
      await browser.close();
    })();`,
  );
  return { program: process.execPath, args: [script], folder };
}

/** @param {import('../run.mjs').Setting} setting */
const stepsOf = ({ workload, origin }) =>
  `${workload.steps.map((step) => `await ${expression(step, origin)};`).join('\n')}
  await page.getByRole('heading', { name: ${quote(finalHeading(workload))} }).waitFor();`;

/**
 * @param {import('../workloads.mjs').Step} step
 * @param {string} origin
 */
function expression(step, origin) {
  const labelled = `page.getByLabel(${quote(step.label)})`;
  switch (step.role) {
    case 'textbox':
      return `${labelled}.fill(${quote(step.value)})`;
    case 'combobox':
      return `${labelled}.selectOption(${quote(step.value)})`;
    case 'checkbox':
      return `${labelled}.check()`;
    case 'button': {
      const click = `page.getByRole('button', { name: ${quote(step.label)} }).click()`;
      // The next locator would wait by itself, but it polls with a growing pause. The response is an event.
      return step.loads ? click : `Promise.all([page.waitForResponse(${quote(origin + step.posts)}), ${click}])`;
    }
  }
}
