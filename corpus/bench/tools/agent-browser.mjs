// A workload as one agent-browser batch.

import { chmodSync } from 'node:fs';
import { join } from 'node:path';

import { packageFolder } from '../paths.mjs';
import { finalHeading } from '../workloads.mjs';

export const name = 'agent-browser';

/** @type {import('../run.mjs').Tool['prepare']} */
export function prepare({ workload, origin, folder, browser }) {
  // The native binary, which a global install links to. The package's Node wrapper would add its own start-up.
  const program = join(packageFolder(`@agent-browser/cli-linux-${process.arch}-gnu`), 'bin/agent-browser');
  chmodSync(program, 0o755);

  const startUrl = origin + workload.path;
  const batch = [['open', startUrl], ...workload.steps.flatMap(commands), ['close']];
  const env = {
    AGENT_BROWSER_EXECUTABLE_PATH: browser,
    // Its own daemon. The path is relative because that of a socket is limited to about 100 bytes.
    AGENT_BROWSER_SOCKET_DIR: '.',
    // The check goes to the internet.
    AGENT_BROWSER_NO_VERSION_CHECK: '1',
  };
  return {
    command: { program, args: ['batch', '--bail'], folder, env, stdin: JSON.stringify(batch) },
    stepsMs: (lines) => arrival(lines, finalHeading(workload)) - arrival(lines, startUrl),
  };
}

/** @param {import('../workloads.mjs').Step} step */
function commands(step) {
  switch (step.role) {
    case 'textbox':
      return [['find', 'label', step.label, 'fill', step.value]];
    case 'combobox':
      // `find` has no action for a select.
      return [['select', `#${step.field}`, step.value]];
    case 'checkbox':
      return [['find', 'label', step.label, 'check']];
    case 'button':
      // `find text` is quicker than `find role`. Neither waits, so without the `wait` the next command fails.
      return [
        ['find', 'text', step.label, 'click'],
        ['wait', '--text', step.shows],
      ];
  }
}

/**
 * A batch prints each result as its command ends: `open` the address, and `wait` the text.
 * @param {import('../process.mjs').Line[]} lines
 * @param {string} text
 */
function arrival(lines, text) {
  const line = lines.find((line) => line.text.trim() === text);
  if (!line) throw new Error(`"${text}" is not in its output`);
  return line.at;
}
