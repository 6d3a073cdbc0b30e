// Scrolling the part of the page that scrolls.
import { closest, queryAll } from './dom.js';

/** @param {Element} element */
const overflows = (element) =>
  element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
/** @param {Element} element */
const scrolls = (element) => overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflow);
const pageScroller = () => /** @type {Element} */ (document.scrollingElement);

/** Largest first. */
const innerScrollers = () =>
  queryAll('body *')
    .filter(scrolls)
    .sort((one, other) => other.clientHeight * other.clientWidth - one.clientHeight * one.clientWidth);

/** Scrolls the element's container, or else the page's main one. @param {Element | undefined} element @param {string} direction @param {number} amount */
export function scrollAround(element, direction, amount) {
  const page = pageScroller();
  const container = closest(element ?? null, scrolls) ?? (overflows(page) ? page : (innerScrollers()[0] ?? page));
  const down = { up: -amount, down: amount, top: -container.scrollHeight, bottom: container.scrollHeight }[direction];
  container.scrollBy({ top: down ?? 0, left: { left: -amount, right: amount }[direction] ?? 0, behavior: 'instant' });
}

/** The lists that have been gone through from their top. @type {WeakSet<Element>} */
const rewound = new WeakSet();
/** A list draws its rows on the frame after a scroll, and they must be looked at before the next. @type {'seen' | 'drawing' | 'drawn'} */
let rows = 'seen';

/** Scrolls on by one screen through the first list that has more. Says whether it did, or has yet to see the result. */
export function explore() {
  if (rows !== 'seen') {
    if (rows === 'drawn') rows = 'seen';
    return 'waiting';
  }
  const moved = [...innerScrollers(), pageScroller()].some((list) => {
    const before = list.scrollTop;
    list.scrollTo({
      top: before > 0 && !rewound.has(list) ? 0 : before + list.clientHeight * 0.9,
      behavior: 'instant',
    });
    rewound.add(list);
    return Math.abs(list.scrollTop - before) >= 1;
  });
  if (!moved) return 'done';
  rows = 'drawing';
  // Firefox may send the scroll event a frame later.
  requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(() => (rows = 'drawn'))));
  return 'moved';
}
