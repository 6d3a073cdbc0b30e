// Notices that the document has changed, so that the driver can wait on that and not on a clock.
import { forgetStructure, roots } from './dom.js';

/** @type {{ since: boolean, at: number, wake: (changed: boolean) => void, observing: boolean, walkedAt: number }} */
const changes = { since: false, at: performance.now(), wake: () => {}, observing: false, walkedAt: 0 };

function noteChange() {
  changes.since = true;
  changes.at = performance.now();
  changes.wake(true);
}

// One record is all that is needed, so a page that builds itself is not slowed down by many.
const observer = new MutationObserver(() => {
  observer.disconnect();
  changes.observing = false;
  noteChange();
});

for (const type of ['input', 'click', 'animationend', 'transitionend']) addEventListener(type, noteChange, true);

// Word of it from the driver would queue behind the page's first frame.
addEventListener('pageshow', () => wake());

// A task late, so that what the timer set off, such as a render or a request, has begun.
addEventListener('wbc-timers-done', async () => {
  await nextTask();
  changes.since = true;
  wake();
});

/** Starts a look: what was known of the structure holds only if nothing has changed. @param {boolean} stillParsing */
export function beginLook(stillParsing) {
  changes.since = false;
  changes.wake(false);
  if (stillParsing) return;
  // A shadow root can be attached with no record, so a page that is waited on is walked again now and then.
  if (changes.observing && !observer.takeRecords().length && performance.now() - changes.walkedAt < 500) return;
  changes.walkedAt = performance.now();
  forgetStructure();
  changes.observing = true;
  for (const root of roots())
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

export const quietMs = () => Math.round(performance.now() - changes.at);

/** Resolves to true when the document differs from the last look, and to false if another look comes first. @returns {Promise<boolean>} */
export function changed() {
  changes.wake(false);
  return new Promise((resolve) => {
    changes.wake = resolve;
    if (changes.since) resolve(true);
  });
}

/** Most documents load within moments, and a look before that would only be followed by another. @returns {Promise<unknown> | undefined} */
export function briefLoad() {
  if (document.readyState === 'complete') return undefined;
  return new Promise((resolve) => {
    addEventListener('pageshow', resolve, { once: true });
    setTimeout(resolve, 50);
  });
}

export const wake = () => changes.wake(true);

/** Lets the tasks that are already queued run, such as a framework's render or a form's submission. @returns {Promise<void>} */
export function nextTask() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve();
    channel.port2.postMessage(null);
  });
}
