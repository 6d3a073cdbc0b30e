// ARIA roles, after "ARIA in HTML" and "HTML Accessibility API Mappings".
import { closest, parentOf } from './dom.js';

const ROLES = new Set(
  `alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox
  complementary contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell group
  heading image insertion link list listbox listitem log main mark marquee math menu menubar menuitem menuitemcheckbox
  menuitemradio meter navigation none note option paragraph progressbar radio radiogroup region row rowgroup rowheader
  scrollbar search searchbox sectionfooter sectionheader separator slider spinbutton status strong subscript superscript
  switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`.split(/\s+/),
);
/** @param {string} pairs @returns {Record<string, string | undefined>} */
const table = (pairs) =>
  Object.fromEntries(pairs.split(/\s+/).map((pair) => [pair.split(':')[0], pair.split(':').at(-1)]));
const SYNONYMS = table('img:image presentation:none directory:list');
const BY_TAG = table(
  `address:group article blockquote button caption code datalist:listbox dd:definition del:deletion details:group
  dfn:term dialog dt:term em:emphasis fieldset:group figure form h1:heading h2:heading h3:heading h4:heading h5:heading
  h6:heading hgroup:group hr:separator ins:insertion li:listitem main mark math menu:list meter nav:navigation ol:list
  optgroup:group option output:status p:paragraph progress:progressbar s:deletion search strong sub:subscript
  summary:button sup:superscript table tbody:rowgroup td:cell textarea:textbox tfoot:rowgroup thead:rowgroup time
  tr:row ul:list`,
);
const BY_TYPE = table(
  'button checkbox file:button image:button number:spinbutton radio range:slider reset:button search:searchbox submit:button',
);
const TOGGLES = ['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio'];

/** Chromium's property also follows the misspelt `aria-labeledby`. @param {Element} element */
export const ariaLabelsOf = (element) =>
  (element.hasAttribute('aria-labelledby') && element.ariaLabelledByElements) || [];

/** @param {Element} element */
const hasAriaName = (element) =>
  element.ariaLabel?.trim() || ariaLabelsOf(element).some((label) => label.textContent?.trim());

/** @param {Element} element */
const isNamed = (element) => hasAriaName(element) || element.getAttribute('title')?.trim();

/** The root of a rich-text editor. @param {Element} element */
export const isEditor = (element) =>
  element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;

/** An element whose meaning was taken away is as plain as a `<div>`. @param {Element} element */
export function roleOf(element) {
  const role = roleOrNone(element);
  return role === 'none' ? 'generic' : role;
}

/** The role, or `none` for an element that is only there for its looks. @param {Element} element @returns {string} */
export function roleOrNone(element) {
  for (const token of (element.getAttribute('role') ?? '').toLowerCase().split(/\s+/)) {
    const role = SYNONYMS[token] ?? token;
    // What can be focused or is described keeps its meaning, whatever the author says.
    const mustKeepRole =
      role === 'none' &&
      element.matches(
        '[tabindex],[aria-label],[aria-labelledby],[aria-describedby],a[href],button,input,select,textarea',
      );
    if (mustKeepRole) break;
    if (ROLES.has(role) && (!['region', 'form'].includes(role) || isNamed(element))) return role;
  }
  return isEditor(element) ? 'textbox' : nativeRole(element);
}

/** @param {Element} element @returns {string} */
function nativeRole(element) {
  const within = (/** @type {string} */ selector) => closest(parentOf(element), (each) => each.matches(selector));
  if (element instanceof HTMLInputElement) {
    const role = element.type === 'checkbox' && element.hasAttribute('switch') ? 'switch' : BY_TYPE[element.type];
    return element.list && (!role || role === 'searchbox') ? 'combobox' : (role ?? 'textbox');
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  switch (element.localName) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : 'generic';
    case 'img':
      return element.getAttribute('alt') === '' && !hasAriaName(element) ? 'none' : 'image';
    case 'section':
      return isNamed(element) ? 'region' : 'generic';
    case 'aside':
      return isNamed(element) || !within('article,aside,nav,section') ? 'complementary' : 'generic';
    case 'header':
      return within('article,aside,main,nav,section') ? 'sectionheader' : 'banner';
    case 'footer':
      return within('article,aside,main,nav,section') ? 'sectionfooter' : 'contentinfo';
    case 'th':
      return element.matches('[scope=row]') ||
        (!element.matches('[scope=col]') && element.parentElement?.querySelector('td'))
        ? 'rowheader'
        : 'columnheader';
    default:
      return BY_TAG[element.localName] ?? 'generic';
  }
}

/** What can be done with the element. @param {Element} element @param {string} role */
export function kindOf(element, role) {
  const type = element instanceof HTMLInputElement ? element.type : '';
  if (type === 'file') return 'file';
  if (TOGGLES.includes(role) || TOGGLES.includes(type)) return 'toggle';
  const takesText = element.matches('textarea,select,input:not([type=button],[type=submit],[type=reset],[type=image])');
  return takesText || isEditor(element) ? 'field' : 'press';
}
