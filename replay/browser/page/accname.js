// The accessible name, after "Accessible Name and Description Computation 1.2" and HTML-AAM.
import { childrenOf, clean, labelsOf } from './dom.js';
import { ariaLabelsOf, roleOrNone } from './roles.js';

const NAMED_BY_CONTENT = new Set(
  `button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row
  rowheader switch tab tooltip treeitem`.split(/\s+/),
);
const RANGES = ['slider', 'spinbutton', 'scrollbar', 'progressbar', 'meter'];
// A "show password" button changes the type, and leaves the hint.
const PASSWORDS = 'input[type=password],input[autocomplete*=password i]';

/** @typedef {{ seen: Set<Node>, referenced?: boolean, withHidden?: boolean }} Walk */

/** Only ASCII white space collapses: a no-break space is part of the name. @param {Element} element */
export const accessibleName = (element) =>
  nameOf(element, { seen: new Set() }, true)
    .replace(/[ \t\n\r\f]+/g, ' ')
    .replace(/^ | $/g, '')
    .slice(0, 1000);

/** The text that the element's content gives, whatever its role. @param {Element} element @param {Element} [without] */
export const contentName = (element, without = element) =>
  clean(content(element, { seen: new Set([element, without]) }));

/** @param {Element} element */
export const ariaName = (element) =>
  clean(labelledBy(element, { seen: new Set() }) || element.getAttribute('aria-label'));

/** @param {Element} element */
const isHidden = (element) => {
  const style = getComputedStyle(element);
  return element.ariaHidden === 'true' || style.display === 'none' || style.visibility !== 'visible';
};

/** @param {Element} element @param {Walk} walk */
function labelledBy(element, walk) {
  const named = (/** @type {Element} */ label) => {
    const withHidden = isHidden(label) || !label.checkVisibility();
    const name = nameOf(label, { seen: new Set(), referenced: true, withHidden }, label === element);
    walk.seen.add(label);
    return name;
  };
  return walk.referenced ? '' : ariaLabelsOf(element).map(named).join(' ').trim();
}

/** @param {Element} element @param {Walk} walk @param {boolean} isRoot @returns {string} */
function nameOf(element, walk, isRoot) {
  walk.seen.add(element);
  const role = roleOrNone(element);
  const isPresentational = role === 'none';
  // A menu's items are choices, and no part of the text around it.
  const usesContent = walk.referenced || (isRoot ? NAMED_BY_CONTENT.has(role) : role !== 'menu');
  const filled = (/** @type {string | null | undefined} */ text) =>
    /[^ \t\n\r\f]/.test(text ?? '') ? text : undefined;
  return (
    filled(labelledBy(element, walk)) ??
    (isRoot ? undefined : embeddedValue(element, role)) ??
    filled(element.localName === 'slot' ? '' : element.getAttribute('aria-label')) ??
    filled(isPresentational ? '' : nativeName(element, walk)) ??
    (usesContent ? orSpace(content(element, walk), isRoot) : undefined) ??
    filled(isPresentational ? '' : element.getAttribute('title')) ??
    filled(element.getAttribute('placeholder') ?? element.ariaPlaceholder) ??
    ''
  );
}

/** A child of white space alone still parts its neighbours. @param {string} text @param {boolean} isRoot */
const orSpace = (text, isRoot) => (text.trim() || (text && !isRoot) ? text : undefined);

/** A control inside another's label stands for its value. @param {Element} element @param {string} role */
function embeddedValue(element, role) {
  if (element.matches(PASSWORDS)) return '';
  const value =
    element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : undefined;
  if (RANGES.includes(role)) return element.ariaValueText ?? element.ariaValueNow ?? value;
  if (role === 'textbox' || role === 'searchbox') return value ?? element.textContent ?? '';
  if (role === 'combobox') return value ?? (chosenText(element) || element.textContent || '');
  return role === 'listbox' ? chosenText(element) : undefined;
}

/** @param {Element} element */
function chosenText(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(' ');
  const chosen = [element, ...ownedBy(element)].flatMap((list) => [...list.querySelectorAll('[aria-selected=true]')]);
  return [...new Set(chosen)].map((option) => option.textContent).join(' ');
}

/** The elements that `aria-owns` makes its last children; an ancestor cannot be one. @param {Element} element */
function ownedBy(element) {
  const ids = element.getAttribute('aria-owns')?.split(/\s+/) ?? [];
  const byId = (/** @type {string} */ id) => /** @type {Document} */ (element.getRootNode()).getElementById(id) ?? [];
  return element.isConnected ? ids.flatMap(byId).filter((owned) => !owned.contains(element)) : [];
}

/** @param {Element} element @param {Walk} walk */
function nativeName(element, walk) {
  const caption =
    element.matches('fieldset,table,svg,svg *') &&
    [...element.children].find((child) => child.matches('legend,caption,title'));
  const parts = (caption ? [caption] : labelsOf(element)).filter((part) => !walk.seen.has(part));
  const labelled = parts.map((part) => nameOf(part, { ...walk, withHidden: isHidden(part) }, false)).join(' ');
  if (labelled.trim()) return labelled;
  if (element instanceof HTMLInputElement && ['button', 'submit', 'reset'].includes(element.type)) {
    return element.value || { submit: 'Submit', reset: 'Reset' }[element.type];
  }
  return element.matches('img,area,input[type=image]')
    ? element.getAttribute('alt')
    : element.getAttribute(element.matches('option,optgroup') ? 'label' : 'xlink:title');
}

/** @param {Element} element @param {Walk} walk */
function content(element, walk) {
  const style = getComputedStyle(element);
  const shown = walk.withHidden || style.visibility === 'visible';
  let text = '';
  for (const child of [...childrenOf(element), ...ownedBy(element)]) {
    if (child instanceof Text && shown) text += transformed(child.data, style.textTransform);
    if (!(child instanceof Element) || child.matches('script,style,template,noscript')) continue;
    const { display, visibility } = getComputedStyle(child);
    if (!walk.withHidden && (display === 'none' || child.ariaHidden === 'true')) continue;
    // One that was visited adds no text, but its box still parts the words on either side.
    const isNew = !walk.seen.has(child);
    walk.seen.add(child);
    const name = !isNew
      ? ''
      : walk.withHidden || visibility === 'visible'
        ? nameOf(child, walk, false)
        : content(child, walk);
    const inline = ['inline', 'contents'].includes(display) && !child.matches('br,img,[aria-label],[aria-labelledby]');
    text += inline ? name : ` ${name} `;
  }
  return shown ? generated(element, '::before') + text + generated(element, '::after') : text;
}

/** @param {string} text @param {string} transform */
function transformed(text, transform) {
  if (transform === 'capitalize') return text.replace(/(^|\s)\p{L}/gu, (start) => start.toUpperCase());
  return transform === 'uppercase' ? text.toUpperCase() : transform === 'lowercase' ? text.toLowerCase() : text;
}

/** The strings of a pseudo-element, or of its alternative text after a slash. @param {Element} element @param {string} pseudo */
function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const tokens = [...style.content.matchAll(/url\((?:"(?:[^"\\]|\\.)*"|[^)]*)\)|"((?:[^"\\]|\\.)*)"|\//g)];
  const slash = tokens.findIndex(([token]) => token === '/');
  // Icon fonts draw private-use characters, which are no words.
  const text = tokens
    .slice(slash + 1)
    .map(([, quoted]) => quoted ?? '')
    .join('')
    .replace(/\\(.)/g, '$1')
    .replace(/\p{Co}/gu, '');
  return text && (slash >= 0 || style.display !== 'inline') ? ` ${text} ` : text;
}
