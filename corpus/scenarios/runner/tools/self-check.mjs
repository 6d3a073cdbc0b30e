// Checks the scenarios themselves: a person gets the expected writes, before the change and after it.

import { setTimeout as sleep } from 'node:timers/promises';

import { withPage } from '../browser.mjs';
import { demonstrate } from '../person.mjs';
import { TIMEOUT_SECS } from './timeout.mjs';

/** @type {import('../../run.mjs').Tool['attempt']} */
export async function attempt(setting) {
  const { scenario, stage, options } = setting;
  await withPage(options.browser, stage.startUrl, (page) => demonstrate(page, scenario.recorded, setting));
  await stage.applyChange();
  if (scenario.verdict === 'stop') return { succeeded: false, message: 'checked before the change' };

  await withPage(options.browser, stage.startUrl, async (page) => {
    // A careful person lets a changed page finish loading.
    await sleep((TIMEOUT_SECS * 1000) / 2);
    await demonstrate(page, scenario.replayed, setting);
  });
  return { succeeded: scenario.verdict !== 'unconfirmed', message: 'checked before and after the change' };
}
