// The page as an agent reads it: its controls and its texts, in order.
import { CONTROLS, describe, visiblePartsOf } from './describe.js';
import { childrenOf, clean, handleOf, isShown } from './dom.js';
import { HEADINGS, cellsOf, dialogTitle, headingOver, recordOf } from './surroundings.js';

const MOST_ITEMS = 1000;

export function outline() {
  /** @type {object[]} */
  const candidates = [];
  const addControl = (/** @type {Element} */ element) => {
    const record = recordOf(element);
    candidates.push({
      ...describe(element),
      row: record ? cellsOf(record, element) : [],
      section: headingOver(element),
    });
  };
  const addText = (/** @type {Element} */ element, /** @type {string} */ text) =>
    candidates.push({
      handle: handleOf(element),
      kind: 'text',
      role: element.closest(HEADINGS) ? 'heading' : 'text',
      names: [['text', clean(text)]],
      dialog: dialogTitle(element),
    });
  const visit = (/** @type {Node} */ element) => {
    if (!(element instanceof Element) || candidates.length >= MOST_ITEMS) return;
    // Most pages hide a file input behind a button of their own.
    if (element.matches(CONTROLS) && (visiblePartsOf(element).length || element.matches('input[type=file]'))) {
      addControl(element);
      if (element.matches('select,textarea,[contenteditable]') || !element.querySelector(CONTROLS)) return;
    }
    const style = getComputedStyle(element);
    if (style.display === 'none') return;
    const children = [...childrenOf(element)];
    const own = children.map((child) => (child instanceof Text ? child.data : ' ')).join('');
    const namesAField = /** @type {HTMLLabelElement | null} */ (element.closest('label'))?.control;
    if (own.trim() && !namesAField && !element.matches(CONTROLS) && isShown(element)) {
      const isWhole = !element.shadowRoot && !element.querySelector(`${CONTROLS},slot`);
      if (isWhole && style.cursor === 'pointer') return addControl(element);
      // A text is given whole, so that a value which is split over its parts is still found and masked.
      addText(element, isWhole && element instanceof HTMLElement ? element.innerText : own);
      if (isWhole) return;
    }
    children.forEach(visit);
  };
  visit(document.body ?? document.documentElement);
  return { candidates, overflow: candidates.length >= MOST_ITEMS };
}
