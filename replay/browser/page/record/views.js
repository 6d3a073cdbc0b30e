// Tells the recorder what the page shows: in full just before an action, and its messages whenever they change.
import { CONTROLS } from '../describe.js';
import { clean, forgetStructure, handleOf, isSuperseded, queryAll, roots } from '../dom.js';
import { headingElements, isAlert, messageElements, messageText } from '../messages.js';
import { kindOf, roleOf } from '../roles.js';

const MOST_NODES = 400;
/** Changes that come this close together are reported once. */
const GATHER_MS = 20;

/** @param {object} message */
export function report(message) {
  if (isSuperseded()) return;
  // The binding is gone once the recorder has left.
  Reflect.get(globalThis, 'wbcRecord')?.(JSON.stringify({ url: location.href, title: document.title, ...message }));
}

/** @param {Element} element @param {string} role @param {string} name */
const nodeOf = (element, role, name) => ({
  node: handleOf(element).node,
  role,
  name: name.slice(0, 240),
  href: element.getAttribute('href'),
});

let lastTexts = '';

/** @param {boolean} full */
export function reportView(full) {
  forgetStructure();
  const texts = [
    ...headingElements()
      .slice(0, MOST_NODES)
      .map((heading) => nodeOf(heading, 'heading', messageText(heading))),
    ...messageElements().map((message) => nodeOf(message, isAlert(message) ? 'alert' : 'status', messageText(message))),
  ];
  const summary = JSON.stringify([location.href, texts]);
  if (!full && summary === lastTexts) return;
  lastTexts = summary;
  const named = (/** @type {Element} */ element) => {
    const role = element.matches(CONTROLS) ? roleOf(element) : 'generic';
    // What a field holds is a value, and no name.
    const text =
      kindOf(element, role) === 'field' || element.querySelector('textarea,[contenteditable]')
        ? ''
        : element.textContent;
    return nodeOf(element, role, clean(element.ariaLabel ?? text));
  };
  const others = full
    ? queryAll(`${CONTROLS},td,li`)
        .slice(0, 4 * MOST_NODES)
        .filter((element) => element.checkVisibility())
    : [];
  report({ t: 'view', full, nodes: [...texts, ...others.slice(0, MOST_NODES).map(named)] });
}

/** Calls `then` soon after each change of the document. @param {(records: MutationRecord[]) => void} atOnce @param {() => void} then */
export function watchChanges(atOnce, then) {
  let due = false;
  const observe = () =>
    roots().forEach((root) =>
      watcher.observe(root, { subtree: true, childList: true, attributes: true, characterData: true }),
    );
  const schedule = () => {
    if (due) return;
    due = true;
    setTimeout(() => {
      due = false;
      reportView(false);
      observe();
      then();
    }, GATHER_MS);
  };
  const watcher = new MutationObserver((records) => {
    atOnce(records);
    schedule();
  });
  observe();
  for (const type of ['DOMContentLoaded', 'load', 'transitionend', 'animationend', 'popstate'])
    addEventListener(type, schedule, true);
  Reflect.get(window, 'navigation')?.addEventListener('currententrychange', schedule);
  schedule();
}
