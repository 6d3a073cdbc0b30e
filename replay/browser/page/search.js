// A coarse and quick filter over the document. The resolver decides; this only keeps its input small.
import { contentName } from './accname.js';
import { CONTROLS, describe, textAfter, textBefore, visiblePartsOf } from './describe.js';
import { all, closest, focusedElement, fold, handleOf, labelsOf, parentOf, roots } from './dom.js';
import { captionsOf, reading } from './reading.js';
import { explore } from './scrolling.js';
import { select } from './selectors.js';
import { controlBefore, headingOver, rowFinder } from './surroundings.js';

/**
 * @typedef {object} Search
 * @property {'press' | 'field' | 'toggle' | 'file' | 'text' | 'table' | 'any'} kind
 * @property {string[][]} names
 * @property {string | null} id
 * @property {string | null} fieldName
 * @property {string[] | null} row
 * @property {boolean} section
 * @property {boolean} plainText
 * @property {string | null} tag
 * @property {boolean} focused
 * @property {string[][]} selectors
 * @property {boolean} explore
 * @property {boolean} [outline]
 */

const SELECTORS = {
  press: `${CONTROLS},[tabindex]`,
  any: `${CONTROLS},[tabindex]`,
  field:
    'input:not([type=hidden],[type=checkbox],[type=radio]),textarea,select,[contenteditable]:not([contenteditable=false])',
  toggle:
    'input[type=checkbox],input[type=radio],[role=checkbox],[role=radio],[role=switch],[role=menuitemcheckbox],[role=menuitemradio]',
  file: 'input[type=file]',
  text: 'dd,td,output,b,strong,code,span,p,div,[role=status]',
  table: 'table,[role=table],[role=grid]',
};
/** With more matches than this, only the closest are described. */
const FEW = 30;
const MOST = 200;
const NAMING_ATTRIBUTES = new Set(['aria-label', 'aria-placeholder', 'placeholder', 'title', 'alt', 'value']);

/** The texts that may name the element, without working out any style. @param {Element} element */
function roughNames(element) {
  // An element with no text may have some from a style sheet.
  const texts = [element.textContent || (element.matches('i,span,a,button') ? contentName(element) : '')];
  for (const name of element.getAttributeNames()) {
    if (NAMING_ATTRIBUTES.has(name)) texts.push(element.getAttribute(name) ?? '');
    else if (name === 'aria-labelledby')
      texts.push((element.ariaLabelledByElements ?? []).map((label) => label.textContent).join(' '));
  }
  if (element.firstElementChild) {
    for (const part of element.querySelectorAll('[alt],[aria-label],[title]'))
      texts.push(...['alt', 'aria-label', 'title'].map((name) => part.getAttribute(name) ?? ''));
  }
  if (element.localName !== 'a') {
    const labels = labelsOf(element);
    texts.push(...labels.map((label) => label.textContent ?? ''));
    if (!labels.length && element.localName !== 'button')
      texts.push(textBefore(element), textAfter(element), element.getAttribute('type') ?? '');
  }
  // A component's inner control is named by what is slotted into it.
  const root = roots().length > 1 && element.getRootNode();
  if (root instanceof ShadowRoot) texts.push(root.host.textContent ?? '');
  return texts.map(fold);
}

/** 3 for these words and no others, 2 for all of them, 1 for all but the numbers, else 0. @param {string[]} texts @param {string[]} words */
function closeness(texts, words) {
  const whole = texts.length > 1 ? texts.join(' ') : (texts[0] ?? '');
  // Most elements are ruled out by the first word.
  if (words.length && /^\D/.test(words[0]) && !whole.includes(words[0]) && !/[-'’.]/.test(whole)) return 0;
  const missing = words.filter((word) => !whole.includes(word));
  if (!words.length || missing.some((word) => /\D/.test(word))) {
    const squashed = words.length && whole.length < 200 && whole.replace(/[-'’.]/g, '').includes(words.join(''));
    return squashed ? 1 : 0;
  }
  if (missing.length) return missing.length < words.length ? 1 : 0;
  return texts.some((text) => text.replace(/[^\p{L}\p{N}\p{M}]/gu, '') === words.join('')) ? 3 : 2;
}

/** To the closest of the names. @param {Element} element @param {string[][]} names @param {boolean} byCaption */
function closenessOf(element, names, byCaption) {
  const texts = byCaption ? captionsOf(element).map(([, name]) => fold(name)) : roughNames(element);
  let best = 0;
  for (const words of names) best = Math.max(best, closeness(texts, words));
  return best;
}

/** The innermost elements, outside any control, whose text or label has the words. @param {string[][]} names */
function plainElements(names) {
  const found = new Set(all('[aria-label],[title],img[alt]'));
  for (const root of roots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode());) {
      const text = fold(node.nodeValue ?? '');
      for (const words of names.filter((each) => text.includes(each[0]))) {
        let holder = node.parentElement;
        for (
          let climbed = 0;
          holder && climbed < 3 && closeness([fold(holder.textContent ?? '')], words) < 2;
          climbed++
        )
          holder = holder.parentElement;
        if (holder && !holder.matches('script,style,title,html')) found.add(holder);
        const item = holder?.closest('li,td,[role]');
        if (item && item.textContent?.trim() === holder?.textContent?.trim()) found.add(item);
      }
    }
  }
  return [...found];
}

/** A restyled checkbox is hidden, and counts all the same. @param {Element} element */
const isRendered = (element) =>
  element.checkVisibility({ visibilityProperty: true }) ||
  labelsOf(element).some((label) => label.checkVisibility({ visibilityProperty: true }));

/** @param {Search} search */
export function find(search) {
  if (search.selectors.length)
    return { candidates: select(search.selectors).slice(0, MOST).map(describe), overflow: false };
  const progress = search.explore && explore();
  // The rows that are there now are about to show other records.
  if (progress === 'moved') return { candidates: [], overflow: false, explored: true };
  const reads = search.kind === 'text' || search.kind === 'table';
  const tags =
    search.tag && (search.kind === 'any' || reads || !search.names.length || (search.plainText && search.tag !== 'div'))
      ? `,${CSS.escape(search.tag)}`
      : '';
  const ids = search.id ? `,#${CSS.escape(search.id)}` : '';
  const focused = focusedElement();
  const pool = search.focused ? (focused ? [focused] : []) : all(SELECTORS[search.kind] + tags + ids);
  const plain = new Set(search.plainText && !search.focused ? plainElements(search.names) : []);
  if (plain.size) for (const element of pool) plain.delete(element);

  const has = (/** @type {Element} */ element, /** @type {string} */ name, /** @type {string | null} */ value) =>
    value && element.getAttribute(name) === value;
  let matches = [];
  for (const element of plain.size ? [...pool, ...plain] : pool) {
    const byName = search.names.length ? closenessOf(element, search.names, reads) : 1;
    const rank = has(element, 'id', search.id) || has(element, 'name', search.fieldName) ? 3 : byName;
    if (rank > 0) matches.push({ element, byName, rank });
  }
  const matched = new Set(matches.map((match) => match.element));
  // Text inside a control is that control's name, not a second candidate.
  const isInsideControl = (/** @type {Element} */ element) =>
    closest(element, (each) => each !== element && matched.has(each) && each.matches(CONTROLS));
  matches = matches.filter(({ element }) => !plain.has(element) || !isInsideControl(element));

  const best = matches.reduce((most, match) => Math.max(most, match.rank), 0);
  if (matches.length > FEW) matches = matches.filter((match) => match.rank === best);
  /** The outermost match that says no more than this one, and so is the same thing. @param {Element} element @returns {Element} */
  const outermost = (element) => {
    const above = closest(parentOf(element), (each) => matched.has(each) || each.textContent !== element.textContent);
    return above && matched.has(above) && above.textContent === element.textContent && element.textContent
      ? outermost(above)
      : element;
  };
  const bestByName = matches.reduce((most, match) => Math.max(most, match.byName), 0);
  const namesakes = matches.filter((match) => match.byName === bestByName).map((match) => outermost(match.element));
  const rows = search.row && rowFinder([...new Set(namesakes)].filter(isRendered));
  let elements = matches.map((match) => match.element);
  const rowWords = search.row;
  if (rows && rowWords && elements.length > FEW) {
    const hasWords = (/** @type {Element} */ element) => closeness([fold(rows.roughText(element))], rowWords) > 1;
    elements = elements.filter((element, index) => index < 3 || hasWords(element));
  }
  if (elements.length > MOST) elements = elements.filter((element) => visiblePartsOf(element).length);
  const candidates = elements.slice(0, MOST).map((element) => ({
    ...describe(element),
    outermost: handleOf(outermost(element)).node,
    ...(reads && reading(element, search.kind)),
    row: rows ? rows.cells(element) : [],
    section: search.section ? headingOver(element) : null,
    after: elements.length > 1 && elements.length <= FEW ? controlBefore(element) : null,
  }));
  return { candidates, overflow: elements.length > MOST, explored: progress === 'waiting' };
}
