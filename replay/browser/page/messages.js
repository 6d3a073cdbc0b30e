// The headings and messages that a page shows.
import { all, clean, isShown } from './dom.js';
import { HEADINGS } from './surroundings.js';

const LIVE = '[role=status],[role=log],[role=alert],[aria-live]:not([aria-live=off]),output';
/** Many pages give a message no role, only a class that colours it. */
const ERROR_CLASSES = '[class*=error i],[class*=danger i],.invalid-feedback';
const STATUS_CLASSES = '[class*=success i],[class*=toast i],[class*=snackbar i],.flash,.notice';
const LONGEST_PLAIN_MESSAGE = 300;

/** @param {Element} element */
const saysSomething = (element) => element.textContent?.trim() && isShown(element);

export const headingElements = () => all(HEADINGS).filter(saysSomething);

export function messageElements() {
  const isPlainMessage = (/** @type {Element} */ element) =>
    (element.textContent ?? '').length <= LONGEST_PLAIN_MESSAGE &&
    !element.closest('a,button,label,td,[role=button]') &&
    !element.querySelector(`input,select,textarea,label,${ERROR_CLASSES},${STATUS_CLASSES}`);
  return all(`${LIVE},[class]:is(${ERROR_CLASSES},${STATUS_CLASSES})`).filter(
    (element) => (element.matches(LIVE) || isPlainMessage(element)) && saysSomething(element),
  );
}

/** @param {Element} message */
export const isAlert = (message) => message.matches(`[role=alert],${ERROR_CLASSES}`);

/** @param {Element} message */
export const messageText = (message) => clean(/** @type {HTMLElement} */ (message).innerText ?? message.textContent);

/** The elements' texts, whole and as WebBrain shows them. @param {Element[]} elements */
export function spellingsOf(elements) {
  const spellings = (/** @type {Element} */ element) => {
    const own = [...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data);
    return [messageText(element), element.textContent, element.ariaLabel, own.join(' ')];
  };
  return [...new Set(elements.flatMap(spellings).map(clean))].filter(Boolean);
}
