// A workload as the workflow that `wbc record` makes of a person doing it. That has more evidence to check than an
// agent's trace gives. The recording is made once, and is not timed.

import { join } from 'node:path';

import { firstTab, withBrowser } from '../../scenarios/runner/browser.mjs';
import { Child } from '../../scenarios/runner/children.mjs';
import { demonstrate } from '../../scenarios/runner/person.mjs';
import { expectedWrites } from '../workloads.mjs';
import { environment, replayOf } from './wbc.mjs';

export const name = 'wbc-recorded';

/** @type {import('../run.mjs').Tool['prepare']} */
export async function prepare(setting) {
  const trace = join(setting.folder, 'trace.json');
  await whileRecording(setting, trace, (page) => perform(page, setting));
  return replayOf(trace, setting);
}

/**
 * Records what `act` does on the workload's first page.
 * @template T
 * @param {import('../run.mjs').Setting} setting
 * @param {string} trace
 * @param {(page: import('playwright-core').Page) => Promise<T>} act
 */
export function whileRecording(setting, trace, act) {
  const { workload, origin, browser, wbc } = setting;
  return withBrowser(browser, async (endpoint) => {
    const args = ['record', origin + workload.path, '-o', trace, '--cdp', endpoint];
    const recorder = new Child(wbc, args, { env: { ...process.env, ...environment(setting) } });
    await recorder.line('stderr', /^Recording/);
    const result = await firstTab(endpoint)
      .then(act)
      .finally(() => recorder.process.kill('SIGINT'));
    if ((await recorder.ended) !== 0) throw new Error(`wbc record failed: ${recorder.output}`);
    return result;
  });
}

/**
 * Has the scenarios' person do the workload.
 * @param {import('playwright-core').Page} page
 * @param {import('../run.mjs').Setting} setting
 */
function perform(page, { workload, origin, folder }) {
  // The person reads only these parts of a scenario and its stage.
  /** @type {any} */
  const version = { steps: workload.steps.map(gesture), writes: expectedWrites(workload) };
  /** @type {any} */
  const setting = {
    scenario: { views: [] },
    stage: { log: async () => (await fetch(`${origin}/__log`)).json() },
    folder,
  };
  return demonstrate(page, version, setting);
}

/** @param {import('../workloads.mjs').Step} step */
function gesture(step) {
  switch (step.role) {
    case 'textbox':
      return { action: 'type', target: `#${step.field}`, text: step.value };
    case 'combobox':
      return { action: 'select', target: `#${step.field}`, option: step.value };
    case 'checkbox':
      return { action: 'click', target: `#${step.field}` };
    case 'button':
      return { action: 'click', target: `form button:text-is("${step.label}")` };
  }
}
