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
  const { workload, origin, folder, browser, wbc } = setting;
  const trace = join(folder, 'trace.json');
  await withBrowser(browser, async (endpoint) => {
    const args = ['record', origin + workload.path, '-o', trace, '--cdp', endpoint];
    const recorder = new Child(wbc, args, { env: { ...process.env, ...environment(setting) } });
    try {
      await recorder.line('stderr', /^Recording/);
      await perform(await firstTab(endpoint), setting);
    } finally {
      recorder.process.kill('SIGINT');
      await recorder.ended;
    }
    if ((await recorder.ended) !== 0) throw new Error(`wbc record failed: ${recorder.output}`);
  });
  return replayOf(trace, setting);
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
