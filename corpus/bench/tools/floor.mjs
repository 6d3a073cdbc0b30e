// The page's own time: a script inside the page does the steps, with no search, trusted input or journal.

import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { finalHeading, forms } from '../workloads.mjs';
import * as wbc from './wbc.mjs';

/** Sets each value, and submits. */
const BARE = `(fields, inputs) => {
  inputs.forEach(({ role, value }, index) => (fields[index][role === 'checkbox' ? 'checked' : 'value'] = value));
  fields[0].form.requestSubmit();
}`;

/** The least that a tool must ask of the browser if it acts only on what is on top, one step after another. */
const HIT_TESTED = `async (fields, inputs) => {
  for (const [index, element] of [...fields, fields[0].form.querySelector('button')].entries()) {
    if (index > 0) await scheduler.postTask(() => {});
    if (element.getBoundingClientRect().bottom > innerHeight) element.scrollIntoView({ block: 'center' });
    const { x, y, width, height } = element.getBoundingClientRect();
    if (document.elementFromPoint(x + width / 2, y + height / 2) !== element) throw new Error('covered');
    const { role, value } = inputs[index] ?? {};
    if (role === 'combobox') element.value = value;
    else element.focus();
    if (role === 'textbox') document.execCommand('insertText', false, value);
    else if (role !== 'combobox') element.click();
  }
}`;

/** @type {import('../run.mjs').Tool[]} */
export const FLOORS = [
  { name: 'floor', prepare: (setting) => prepare(setting, BARE) },
  { name: 'floor-hit-tested', prepare: (setting) => prepare(setting, HIT_TESTED) },
];

/**
 * @param {import('../run.mjs').Setting} setting
 * @param {string} sendForm The source of a function that fills in one form and sends it.
 * @returns {Promise<import('../run.mjs').Job>}
 */
async function prepare(setting, sendForm) {
  const { workload, origin, folder, browser } = setting;
  const script = `addEventListener('load', async () => {
    report('loaded');
    for (const { inputs, button } of ${JSON.stringify(forms(workload))}) {
      const fields = inputs.map(({ field }) => document.getElementById(field));
      if (!fields[0]) continue;
      await (${sendForm})(fields, inputs);
      if (button.loads) return;
      await new Promise((redrawn) => new MutationObserver(redrawn).observe(document, { childList: true, subtree: true }));
    }
    if (document.body.textContent.includes(${JSON.stringify(finalHeading(workload))})) report('done');
  })`;
  const stdin = JSON.stringify({ browser, flags: await flagsOfWbc(setting), url: origin + workload.path, script });
  const program = join(import.meta.dirname, 'floor-launcher.mjs');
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
