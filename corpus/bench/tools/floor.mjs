// The page's own time: a script inside the page does the steps, with no search, check, trusted input or journal.

import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { finalHeading, forms } from '../workloads.mjs';
import * as wbc from './wbc.mjs';

export const name = 'floor';

/** @type {import('../run.mjs').Tool['prepare']} */
export async function prepare(setting) {
  const { workload, origin, folder, browser } = setting;
  const script = `addEventListener('load', async () => {
    report('loaded');
    for (const { inputs, button } of ${JSON.stringify(forms(workload))}) {
      const fields = inputs.map(({ field }) => document.getElementById(field));
      if (!fields[0]) continue;
      inputs.forEach(({ role, value }, index) => (fields[index][role === 'checkbox' ? 'checked' : 'value'] = value));
      fields[0].form.requestSubmit();
      if (button.loads) return;
      await new Promise((redrawn) => new MutationObserver(redrawn).observe(document, { childList: true, subtree: true }));
    }
    if (document.body.textContent.includes(${JSON.stringify(finalHeading(workload))})) report('done');
  })`;
  const stdin = JSON.stringify({ browser, flags: await flagsOfWbc(setting), url: origin + workload.path, script });
  const program = fileURLToPath(new URL('floor-launcher.mjs', import.meta.url));
  return {
    command: { program: process.execPath, args: [program], folder, stdin },
    stepsMs: ([steps]) => Number(steps.text),
    wholeMs: ([, whole]) => Number(whole.text),
  };
}

/**
 * Has wbc launch a stand-in that notes its arguments, so that the floor is that of the same browser set-up.
 * @param {import('../run.mjs').Setting} setting
 */
async function flagsOfWbc(setting) {
  const browser = join(setting.folder, setting.browser.includes('headless') ? 'headless-stand-in' : 'stand-in');
  writeFileSync(browser, '#!/bin/sh\nprintf "%s\\n" "$@" > flags\n', { mode: 0o755 });
  const { program, args, folder, env } = (await wbc.prepare({ ...setting, browser })).command;
  spawnSync(program, args, { cwd: folder, env });
  const flags = readFileSync(join(folder, 'flags'), 'utf8').trim().split('\n');
  return flags.filter((flag) => !flag.startsWith('--user-data-dir'));
}
