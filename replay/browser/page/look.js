// One report of what the document shows.
import { accessibleName } from './accname.js';
import { beginLook, quietMs } from './changes.js';
import { listenersOf, stateOf } from './describe.js';
import { all, elementOf, isShown, searchThoroughly } from './dom.js';
import { headingElements, isAlert, messageElements, messageText, spellingsOf } from './messages.js';
import { outline } from './outline.js';
import { find } from './search.js';

/**
 * @typedef {object} Query
 * @property {import('./search.js').Search | null} search
 * @property {{ document: number, node: number }[]} fields
 * @property {boolean} headings
 * @property {boolean} messages
 * @property {boolean} unload
 */

/** The field, or the one that a new render put in its place. @param {{ node: number }} handle */
function currentField(handle) {
  const field = elementOf(handle);
  if (!field || field.isConnected) return field;
  const keys = [
    'name',
    'type',
    ...(field.matches('[type=radio],[type=checkbox]') ? ['value'] : []),
    ...(field.hasAttribute('name') ? [] : ['id']),
  ];
  const twins = all(field.localName).filter((other) =>
    keys.every((key) => other.getAttribute(key) === field.getAttribute(key)),
  );
  return twins.length === 1 && field.matches('[name],[id]') ? twins[0] : undefined;
}

/** @param {{ node: number }} handle */
function isListenedTo(handle) {
  const field = currentField(handle);
  return field !== undefined && listenersOf(field) === 'near';
}

export function objectsToClosing() {
  const event = /** @type {BeforeUnloadEvent} */ (document.createEvent('BeforeUnloadEvent'));
  event.initEvent('beforeunload', false, true);
  return !dispatchEvent(event) || Boolean(event.returnValue);
}

/** Asks timers.js, which runs beside the page's own scripts. @param {string} cause */
const hasTimers = (cause) => !dispatchEvent(new Event(`wbc-timers-from-${cause}`, { cancelable: true }));

/** @type {number | null} */
let status = null;
let sendsMessages = false;
addEventListener('wbc-message-sent', () => (sendsMessages = true));

/** @param {Query} query */
export function look(query) {
  status ||=
    /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType('navigation')[0])
      ?.responseStatus || null;
  // Firefox's error page has the location that could not be reached.
  const url = document.documentURI.startsWith('about:') ? document.documentURI : location.href;
  const basics = { url, load: document.readyState, status };
  beginLook(document.readyState === 'loading');
  if (document.readyState === 'loading') return basics;
  const fields = query.fields.flatMap((handle) => {
    const field = currentField(handle);
    return field ? [[handle, stateOf(field)]] : [];
  });
  const found = query.search && (query.search.outline ? outline() : find(query.search));
  if (found?.candidates.length === 0) searchThoroughly();
  const messages = query.messages ? messageElements() : [];
  return {
    ...basics,
    ...found,
    ...(query.messages && {
      statuses: spellingsOf(messages),
      alerts: messages.filter(isAlert).map(messageText),
      invalid: all('[aria-invalid=true]').filter(isShown).map(accessibleName),
    }),
    fields,
    listened: query.search?.kind === 'field' ? [] : query.fields.filter(isListenedTo),
    headings: query.headings ? spellingsOf(headingElements()) : [],
    quietMs: quietMs(),
    timersFromInput: hasTimers('input'),
    timersFromLoad: hasTimers('load'),
    sendsMessages,
    objectsToClosing: query.unload && objectsToClosing(),
  };
}
