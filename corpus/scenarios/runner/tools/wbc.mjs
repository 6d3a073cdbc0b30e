// wbc records the person, compiles the trace, and replays it on the changed pages.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { firstTab, withBrowser } from '../browser.mjs';
import { Child } from '../children.mjs';
import { findLeaks } from '../leaks.mjs';
import { newParams } from '../params.mjs';
import { demonstrate } from '../person.mjs';
import { TIMEOUT_SECS } from './timeout.mjs';

/** Completed, stopped, unconfirmed and denied. Any other end means that wbc or its input broke. */
const ANSWERS = [0, 3, 4, 5];

/** @typedef {import('../../run.mjs').Setting} Setting */

/** @type {import('../../run.mjs').Tool['attempt']} */
export async function attempt(setting) {
  const { scenario, stage, folder } = setting;
  await record(setting);
  await start(setting, 'compile', ['trace.json', '-o', 'workflow.json', '--values-out', 'values.json']).finish([0]);

  const found = JSON.parse(readFileSync(join(folder, 'values.json'), 'utf8'));
  writeFileSync(join(folder, 'params.json'), JSON.stringify(newParams(found, scenario, folder)));
  await stage.applyChange();

  const inputs = ['workflow.json', '--params', 'params.json', '--start-url', stage.startUrl];
  if (setting.options.firefox) inputs.push('--browser', 'firefox');
  // The scenario's runner ends a process after 90 seconds.
  const agent = setting.options.agent ? ['--allow-agent-writes', '--agent-time', '60'] : ['--no-agent'];
  const replay = start(setting, 'replay', [...inputs, ...agent, '--yes', '--json', '--timeout', `${TIMEOUT_SECS}`]);
  let stdout = '';
  replay.child.process.stdout.on('data', (chunk) => (stdout += chunk));
  await replay.child.ended;
  const refusal = /Firefox cannot [^,]*/.exec(replay.child.output);
  const code = await replay.finish(refusal ? [2] : ANSWERS);
  if (refusal) return { succeeded: false, message: refusal[0] };

  const { status, step, reason, modelCalls } = JSON.parse(stdout);
  const message = code === 0 ? status : `${status} at ${JSON.stringify(step)}: ${reason}`;
  return { succeeded: code === 0, message, modelCalls, leaks: findLeaks(scenario, folder) };
}

/** @param {Setting} setting */
function record(setting) {
  return withBrowser(setting.options.browser, async (endpoint) => {
    const { child, finish } = start(setting, 'record', [setting.stage.startUrl, '-o', 'trace.json', '--cdp', endpoint]);
    try {
      await child.line('stderr', /^Recording/);
      await demonstrate(await firstTab(endpoint), setting.scenario.recorded, setting);
    } finally {
      // Also after a failed demonstration, whose trace and log show why.
      child.process.kill('SIGINT');
      await finish([0]);
    }
  });
}

/**
 * Starts a command of wbc. `finish` keeps its output, and throws unless it ends with an accepted code.
 * @param {Setting} setting
 * @param {string} command
 * @param {string[]} args
 */
function start({ folder, options }, command, args) {
  const env = { ...process.env, WBC_HOME: join(folder, 'home'), WBC_BROWSER: options.browser };
  const child = new Child(options.wbc, [command, ...args], { cwd: folder, env });
  /** @param {unknown[]} accepted */
  const finish = async (accepted) => {
    const end = await child.ended;
    writeFileSync(join(folder, `${command}.log`), child.output);
    if (!accepted.includes(end)) throw new Error(`wbc ${command} ended with ${end}: ${child.output}`);
    return end;
  };
  return { child, finish };
}
