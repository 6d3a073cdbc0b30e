// Where a screenshot could show a value.
import { closest, forgetStructure, queryAll, roots } from './dom.js';

/** Fields, and what has content that cannot be read from here. */
const OPAQUE =
  'input:not([type=submit],[type=button],[type=reset]),textarea,select,[contenteditable]:not([contenteditable=false]),' +
  '[role=textbox],[role=combobox],iframe,frame,canvas,embed,object,video';
const LONGEST_CONTEXT = 400;

/** @param {Iterable<DOMRect>} boxes */
const inView = (boxes) =>
  [...boxes]
    .filter((box) => box.width && box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight)
    .map((box) => [box.left, box.top, box.right, box.bottom].map((edge) => edge * devicePixelRatio));

/** A value may be split over several inline elements, as in a highlighted search result. @param {Node} node */
function textAround(node) {
  const block = closest(node.parentElement, (each) => getComputedStyle(each).display !== 'inline');
  const whole = block?.textContent ?? '';
  return whole.length <= LONGEST_CONTEXT ? `${node.nodeValue} ${whole}` : node.nodeValue;
}

/** The texts that an element shows without a text node. @param {Element} element */
const generatedText = (element) =>
  [
    ...['::before', '::after'].map((part) => getComputedStyle(element, part).content.replace(/^(none|normal)$/, '')),
    element.matches('input,img') ? (element.getAttribute('value') ?? element.getAttribute('alt')) : '',
  ].join(' ');

/** Boxes in the screenshot's pixels, each with its text; with `null`, it must be hidden whatever it shows. */
export function regions() {
  forgetStructure();
  const found = [];
  for (const element of queryAll('*')) {
    const boxes = inView(element.getClientRects());
    if (!boxes.length) continue;
    const mayBeClosed = element.localName.includes('-') && !element.shadowRoot && !element.hasChildNodes();
    const text = element.matches(OPAQUE) || mayBeClosed ? null : generatedText(element).trim();
    if (text !== '') found.push({ boxes, text });
  }
  const range = document.createRange();
  for (const root of roots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode());) {
      range.selectNode(node);
      const boxes = node.nodeValue?.trim() ? inView(range.getClientRects()) : [];
      if (boxes.length) found.push({ boxes, text: textAround(node) });
    }
  }
  return found;
}
