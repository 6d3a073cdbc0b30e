// Opens a page with a script in it, and prints the time of the steps and that of the browser's whole life.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

import { emptied } from '../process.mjs';

const { browser, flags, url, script } = JSON.parse(readFileSync(0, 'utf8'));
const profile = resolve(mkdtempSync('profile-'));
const spawned = performance.now();
const child = spawn(browser, [`--user-data-dir=${profile}`, ...flags], {
  stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  detached: true,
  // As wbc does, or the browser crashes now and then as it starts.
  env: { ...process.env, VK_ICD_FILENAMES: 'none' },
});
const [commands, messages] = /** @type {import('node:stream').Duplex[]} */ (child.stdio.slice(3));

let lastId = 0;
/** @type {(method: string, params: object, sessionId?: string) => void} */
const send = (method, params, sessionId) => {
  commands.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
};

/** @type {Record<string, number>} */
const firstSeen = {};
let [rest, session, preparedBy] = ['', '', 0];
send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true });
for await (const chunk of messages) {
  const texts = (rest + chunk).split('\0');
  rest = texts.pop() ?? '';
  for (const { id, method, params } of texts.map((text) => JSON.parse(text))) {
    if (method === 'Target.attachedToTarget' && params.targetInfo.type === 'page') {
      session = params.sessionId;
      send('Page.enable', {}, session);
      send('Runtime.enable', {}, session);
      send('Runtime.addBinding', { name: 'report' }, session);
      send('Page.addScriptToEvaluateOnNewDocument', { source: `if (location.host) ${script}` }, session);
      preparedBy = lastId;
    } else if (id === preparedBy) send('Page.navigate', { url }, session);
    else if (method === 'Runtime.bindingCalled') firstSeen[params.payload] ??= performance.now();
  }
  if (firstSeen.done) break;
}
// The browser may go with a command unread.
commands.on('error', () => {});
process.kill(-Number(child.pid), 'SIGKILL');
await once(child, 'exit');
console.log(`${firstSeen.done - firstSeen.loaded}\n${(await emptied('.')) - spawned}`);
