// A workload as a Playwright library script.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { packageFolder } from '../paths.mjs';
import { finalHeading } from '../workloads.mjs';

export const name = 'playwright';

const quote = JSON.stringify;

/** @type {import('../run.mjs').Tool['prepare']} */
export function prepare({ workload, origin, folder, browser }) {
  // CommonJS, because Playwright loads faster through `require` than through `import`.
  const script = join(folder, 'script.cjs');
  writeFileSync(
    script,
    `const { chromium } = require(${quote(packageFolder('playwright-core'))});
    (async () => {
      const browser = await chromium.launch({ executablePath: ${quote(browser)} });
      const page = await browser.newPage();
      await page.goto(${quote(origin + workload.path)});
      const started = performance.now();
      ${workload.steps.map((step) => `await ${expression(step, origin)};`).join('\n')}
      await page.getByRole('heading', { name: ${quote(finalHeading(workload))} }).waitFor();
      console.log(performance.now() - started);
      await browser.close();
    })();`,
  );
  return { command: { program: process.execPath, args: [script], folder }, stepsMs: ([line]) => Number(line.text) };
}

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
