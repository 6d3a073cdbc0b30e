// What stands around an element: its row, its heading, and the control before it.
import { accessibleName, ariaName } from './accname.js';
import { all, childrenOf, clean, closest, holds, isShown, parentOf } from './dom.js';

export const HEADINGS = 'h1,h2,h3,h4,h5,h6,legend,[role=heading]';
const RECORDS = 'tr,li,article,[role=row],[role=listitem],[role=article]';
const NO_TEXT = 'button,select,textarea,script,style,template,[role=button],[contenteditable]';
/** These format a part of a text; any other element starts a cell of its own. */
const FORMATTING = 'b,i,u,em,strong,mark,sub,sup,wbr';
const MOST_CELLS = 60;

/** The texts inside `container`, other than those of buttons, fields and `own`. @param {Element} container @param {Element} own */
export function cellsOf(container, own) {
  /** @type {string[]} */
  const cells = [''];
  const visit = (/** @type {Node} */ node) => {
    if (node instanceof Text) cells[cells.length - 1] += node.data;
    if (!(node instanceof Element) || cells.length > MOST_CELLS) return;
    const breaks = !node.matches(FORMATTING);
    if (breaks && cells.at(-1)?.trim()) cells.push('');
    const skipped =
      node === own || (node !== container && node.matches(NO_TEXT)) || getComputedStyle(node).display === 'none';
    if (!skipped) for (const child of childrenOf(node)) visit(child);
    if (breaks && cells.at(-1)?.trim()) cells.push('');
  };
  visit(container);
  return cells.map(clean).filter(Boolean);
}

/** Whether a neighbour is built the same way, as the cards of a list are. @param {Element} element */
function repeats(element) {
  const shape = (/** @type {Element | null | undefined} */ each) => `${each?.localName}.${each?.classList[0]}`;
  const isTwin = (/** @type {Element | null} */ other) =>
    other &&
    shape(other) === shape(element) &&
    other.childElementCount > 1 &&
    shape(other.firstElementChild) === shape(element.firstElementChild);
  return (
    element.childElementCount > 1 &&
    !element.matches('td,th') &&
    [element.previousElementSibling, element.nextElementSibling].some(isTwin)
  );
}

/**
 * Gives the function that finds the row of each of `namesakes`: its nearest ancestor that is a record and has text,
 * but never one that holds a second namesake.
 * @param {Element[]} namesakes
 */
export function rowFinder(namesakes) {
  /** @type {Map<Element, number>} */
  const counts = new Map();
  for (const namesake of namesakes) {
    for (let above = parentOf(namesake); above; above = parentOf(above)) {
      const count = (counts.get(above) ?? 0) + 1;
      counts.set(above, count);
      if (count > 2) break;
    }
  }
  /** The ancestors that hold no other namesake, nearest first. @param {Element} element */
  const ownAncestors = (element) => {
    const ancestors = [];
    for (let above = parentOf(element); above && (counts.get(above) ?? 0) < 2; above = parentOf(above))
      ancestors.push(above);
    return ancestors;
  };
  return {
    /** A quick superset of the row's text. @param {Element} element */
    roughText: (element) => (ownAncestors(element).at(-1) ?? element).textContent ?? '',
    /** @param {Element} element */
    cells(element) {
      const ancestors = ownAncestors(element);
      // A cell of nothing but links holds the row's actions, not its name.
      const hasText = (/** @type {Element} */ above) =>
        cellsOf(above, element).length > (above.matches('td,ul') ? above.querySelectorAll('a').length : 0);
      const record = ancestors.find((above) => (above.matches(RECORDS) || repeats(above)) && hasText(above));
      const row = record ?? (namesakes.length > 1 ? ancestors.at(-1) : ancestors.find(hasText));
      return row ? cellsOf(row, element) : [];
    },
  };
}

/** The last visible one of `others` that comes before the element. @param {Element} element @param {Element[]} others */
function lastBefore(element, others) {
  const precedes = (/** @type {Element} */ other) =>
    other.getRootNode() === element.getRootNode() &&
    element.compareDocumentPosition(other) === Node.DOCUMENT_POSITION_PRECEDING;
  const latestFirst = (/** @type {Element} */ one, /** @type {Element} */ other) =>
    one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? 1 : -1;
  return others.filter(precedes).reverse().sort(latestFirst).find(isShown);
}

/** @param {Element} element */
export function headingOver(element) {
  // A heading ends with its container, or with the one around its own wrapper.
  const reaches = (/** @type {Element} */ heading) => {
    const wrapper = heading.parentElement;
    const isOnlyWrapper =
      wrapper && !heading.matches('legend') && !wrapper.querySelector('input,select,textarea,p,table,ul');
    return holds((isOnlyWrapper ? wrapper.parentElement : wrapper) ?? heading, element);
  };
  const heading = lastBefore(element, all(HEADINGS).filter(reaches));
  return heading ? clean(heading.textContent) : null;
}

/** What the dialog around the element says first, which tells it from another with the same buttons. @param {Element} element */
export function dialogTitle(element) {
  const dialog = closest(element, (above) =>
    above.matches('dialog,[role=dialog],[role=alertdialog],[aria-modal=true]'),
  );
  return (
    dialog &&
    (ariaName(dialog) || clean(dialog.querySelector(HEADINGS)?.textContent) || cellsOf(dialog, element)[0] || null)
  );
}

/** @param {Element} element */
export const recordOf = (element) => closest(parentOf(element), (above) => above.matches(RECORDS) || repeats(above));

/** A control outside the element's own row says only which row comes first, so it does not count. @param {Element} element */
export function controlBefore(element) {
  const control = lastBefore(element, all('a,button,input[type=button],[role=button],[role=link]'));
  const record = recordOf(element);
  return control && (!record || holds(record, control)) ? accessibleName(control) : null;
}
