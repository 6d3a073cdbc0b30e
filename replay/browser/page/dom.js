// Reading the DOM as it is rendered: through shadow roots, and with white space collapsed.

/** @param {string | null | undefined} text */
export const clean = (text) => (text ?? '').replace(/\s+/g, ' ').trim().slice(0, 1000);

/** Lower case and without accents, as the resolver compares words. @param {string} text */
export const fold = (text) =>
  (/[^ -~\s]/.test(text) ? text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '') : text).toLowerCase();

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = /** @type {Element} */ (node).assignedSlot ?? node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** The element itself or its nearest ancestor that passes. @param {Element | null} element @param {(element: Element) => unknown} test */
export function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {Element} ancestor @param {Element | null} element */
export const holds = (ancestor, element) => closest(element, (each) => each === ancestor) !== null;

/** The nodes that are rendered in a node's place. @param {Node} node @returns {Iterable<Node>} */
export function childrenOf(node) {
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  const { shadowRoot } = /** @type {Element} */ (node);
  return assigned.length ? assigned : (shadowRoot ?? node).childNodes;
}

/** @type {{ roots: (Document | ShadowRoot)[], labels: Map<Element, HTMLLabelElement[]> | null, found: Map<string, Element[]>, thorough: boolean }} */
const known = { roots: [], labels: null, found: new Map(), thorough: false };

/** Forgets what was worked out about the document's structure. */
export function forgetStructure() {
  known.roots = [];
  known.labels = null;
  known.found.clear();
}

const LARGE_PAGE = 3000;

/** A shadow root that came with the markup shows only to a walk. A large page gets one once a search has failed. */
export function searchThoroughly() {
  if (!known.thorough) forgetStructure();
  known.thorough = true;
}

/** The document and its open shadow roots. */
export function roots() {
  if (!known.roots.length) {
    known.roots.push(document);
    const isLarge = document.getElementsByTagName('*').length > LARGE_PAGE;
    if (isLarge && !known.thorough && !dispatchEvent(new Event('wbc-listeners-shadowless', { cancelable: true })))
      return known.roots;
    for (const root of known.roots) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
      for (let node; (node = /** @type {Element | null} */ (walker.nextNode()));) {
        if (node.shadowRoot) known.roots.push(node.shadowRoot);
      }
    }
  }
  return known.roots;
}

/** Uncached, in the order of each root. @param {string} selector */
export function queryAll(selector) {
  const found = [];
  for (const root of roots()) {
    // An iterator over a node list is much slower.
    const list = root.querySelectorAll(selector);
    for (let index = 0, { length } = list; index < length; index++) found.push(list[index]);
  }
  return found;
}

/** @param {string} key @param {() => Element[]} find */
function remembered(key, find) {
  if (!known.found.has(key)) known.found.set(key, find());
  return known.found.get(key) ?? [];
}

/**
 * The elements that match a list of compound selectors, in no particular order. Browsers find a lone tag or attribute
 * many times faster than a list, so each is looked up alone, and once.
 * @param {string} selectors
 */
export function all(selectors) {
  const matching = (/** @type {string} */ compound) => {
    const key = /^[a-z][a-z\d]*(?![\w-])/.exec(compound)?.[0] ?? (compound.startsWith('[role') ? '[role]' : compound);
    const found = remembered(key, () => queryAll(key));
    return key === compound ? found : found.filter((element) => element.matches(compound));
  };
  return remembered(`,${selectors}`, () => [...new Set(selectors.split(/(?<!\\),(?![^(]*\))/).flatMap(matching))]);
}

/** `element.labels` searches the whole document for each element, so they are all indexed at once. @param {Element} element */
export function labelsOf(element) {
  if (!known.labels) {
    known.labels = new Map();
    for (const label of /** @type {HTMLLabelElement[]} */ (all('label'))) {
      const control = label.control;
      if (control) known.labels.set(control, [...(known.labels.get(control) ?? []), label]);
    }
  }
  return known.labels.get(element) ?? [];
}

/** The first box that the element or, if it has no size of its own, a child takes up. @param {Element} element @returns {DOMRect | undefined} */
export function boxOf(element) {
  const own = [...element.getClientRects()].find((box) => box.width > 0 && box.height > 0);
  if (own || getComputedStyle(element).overflow !== 'visible') return own;
  for (const child of element.children) {
    const box = boxOf(child);
    if (box) return box;
  }
  return undefined;
}

/** @param {Element} element */
export function isShown(element) {
  const rendered =
    element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === 'contents';
  const box = rendered ? boxOf(element) : undefined;
  // A bot trap or a skip link lies far outside the page, where no scrolling reaches.
  return box !== undefined && box.right + scrollX > -1000 && !closest(element, (each) => each.hasAttribute('inert'));
}

export function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {WeakRef<Element>[]} */
const numbered = [];

/** The element's handle; the driver fills in the document. @param {Element} element */
export function handleOf(element) {
  if (!numbers.has(element)) numbers.set(element, numbered.push(new WeakRef(element)) - 1);
  return { document: 0, node: numbers.get(element) };
}

/** @param {{ node: number }} handle */
export const elementOf = (handle) => numbered[handle.node]?.deref();

// A new tab keeps its window when its first page replaces the empty one, and with it this script's listeners.
const instance = {};
Reflect.set(globalThis, 'wbcInstance', instance);
export const isSuperseded = () => Reflect.get(globalThis, 'wbcInstance') !== instance;
