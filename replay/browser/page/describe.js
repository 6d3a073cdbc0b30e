// The facts about one element that the resolver weighs.
import { ariaName, contentName } from './accname.js';
import { clean, closest, handleOf, isShown, labelsOf } from './dom.js';
import { isEditor, kindOf, roleOf } from './roles.js';
import { dialogTitle, recordOf } from './surroundings.js';

export const CONTROLS =
  'a,button,input:not([type=hidden]),select,textarea,summary,[contenteditable]:not([contenteditable=false]),[onclick],' +
  '[role=button],[role=link],[role=tab],[role^=menuitem],[role=option],[role=treeitem],[role=checkbox],[role=radio],' +
  '[role=switch],[role=combobox],[role=textbox],[role=searchbox]';
const OVERLAYS = 'dialog,[popover],[aria-modal=true],[role=dialog],[role=alertdialog],[role=menu],[role=listbox]';

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */
/** @param {Element} element @returns {element is Field} */
export const isNativeField = (element) => element.matches('input,textarea,select');

/** The text just before a field, by which WebBrain names one that has no label. @param {Element} field */
export function textBefore(field) {
  for (const [start, reach] of /** @type {[Node | null, number][]} */ ([
    [field, 4],
    [field.parentNode, 3],
  ])) {
    // What stands before a row is another row's.
    if (start !== field && start === recordOf(field)) break;
    let node = start?.previousSibling;
    for (let passed = 0; node && passed < reach; node = node.previousSibling) {
      const text = node instanceof Comment ? '' : clean(node.textContent);
      if (text && (node instanceof Text || text.length <= 60)) return text;
      if (node instanceof Element) passed += 1;
    }
  }
  return '';
}

/** The text that follows a box, up to the next control or line break. @param {Element} box */
export function textAfter(box) {
  for (let node = box.nextSibling; node; node = node.nextSibling) {
    if (node instanceof Element && (node.matches(`${CONTROLS},br`) || node.querySelector('input'))) break;
    if (!(node instanceof Comment) && node.textContent?.trim()) return clean(node.textContent);
  }
  return '';
}

/** Every text that the element could have been named by, with where it comes from. @param {Element} element @param {string} kind */
export function namesOf(element, kind) {
  const labels = labelsOf(element).map((label) => contentName(label, element));
  const aria = ariaName(element);
  const names = [
    ['aria', aria],
    ...labels.map((label) => ['label', label]),
    ['placeholder', element.getAttribute('placeholder') ?? element.ariaPlaceholder],
  ];
  if (element instanceof HTMLInputElement && kind === 'press') {
    names.push(['text', element.value || element.alt || element.type]);
  } else if (isEditor(element) || element instanceof HTMLSelectElement) {
    names.push([
      'content',
      element instanceof HTMLSelectElement ? element.selectedOptions[0]?.text : element.textContent,
    ]);
  } else if (!isNativeField(element)) {
    const own = [...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data);
    const rendered = element instanceof HTMLElement ? element.innerText : element.textContent;
    names.push(
      ['text', contentName(element) || element.getAttribute('alt')],
      ['text', rendered],
      ['ownText', own.join(' ')],
      ['ownText', own.join('')],
    );
  }
  names.push(['title', element.getAttribute('title')], ['aria', element.getAttribute('aria-label')]);
  if (kind !== 'press' && !aria && !labels.some(Boolean))
    names.push(['beside', kind === 'toggle' ? textAfter(element) : ''], ['near', textBefore(element)]);
  const cleaned = names.map(([source, name]) => [source, clean(name)]);
  return cleaned.filter(([, name], index) => name && cleaned.findIndex(([, earlier]) => earlier === name) === index);
}

/** @param {Element} element */
export function stateOf(element) {
  if (element instanceof HTMLInputElement && ['checkbox', 'radio'].includes(element.type))
    return { checked: element.checked };
  const state = element.ariaChecked ?? element.ariaPressed;
  if (state !== null) return { checked: state === 'true' };
  if (element instanceof HTMLInputElement && element.type === 'file') return { value: element.files?.[0]?.name ?? '' };
  if (kindOf(element, '') !== 'field') return {};
  return { value: isNativeField(element) ? element.value : /** @type {HTMLElement} */ (element).innerText };
}

/** What a person sees of the element: a restyled checkbox is hidden, and its label is not. @param {Element} element */
export function visiblePartsOf(element) {
  const parts = element.matches('input[type=checkbox],input[type=radio]') ? [element, ...labelsOf(element)] : [element];
  return parts.filter(isShown);
}

/** @param {Element} element */
export const formOf = (element) => /** @type {HTMLInputElement} */ (element).form ?? element.closest('form');

/** Asks listeners.js, which runs beside the page's own scripts. @param {Element} element */
export function listenersOf(element) {
  const has = (/** @type {string} */ where) =>
    !element.dispatchEvent(new Event(`wbc-listeners-${where}`, { cancelable: true, composed: true }));
  if (element.matches('[popovertarget],[commandfor],[type=reset]')) return 'near';
  return has('none') ? 'none' : has('far') ? 'far' : 'near';
}

/** A list may give the same element to another record at any time. @param {Element} element */
const identityOf = (element) =>
  `${element.getAttribute('href')} ${element.ariaLabel} ${(recordOf(element) ?? element).textContent}`;
/** @type {WeakMap<Element, string>} */
const described = new WeakMap();

/** Whether the element and its row still say what the resolver was told. @param {Element} element */
export const isAsDescribed = (element) => described.get(element) === identityOf(element);

/** @param {Element} element */
export function describe(element) {
  described.set(element, identityOf(element));
  const role = roleOf(element);
  const kind = kindOf(element, role);
  const control = /** @type {HTMLInputElement} */ (element);
  const form = formOf(element);
  const floats = (/** @type {Element} */ each) => ['fixed', 'absolute'].includes(getComputedStyle(each).position);
  const declared = element.getAttribute('formaction') || form?.getAttribute('action');
  const action = declared && !declared.startsWith('#') && URL.canParse(declared, document.baseURI) ? declared : null;
  const submits = element.matches('button,input') && ['submit', 'image'].includes(control.type);
  return {
    handle: handleOf(element),
    kind,
    // WebBrain calls every <a> a link.
    role: role === 'generic' && element.localName === 'a' ? 'link' : role,
    tag: element.localName,
    type: element.matches('input,button') ? control.type : '',
    id: element.getAttribute('id') ?? '',
    fieldName: element.getAttribute('name') ?? '',
    href: element instanceof HTMLAnchorElement && element.href ? element.href : null,
    names: namesOf(element, kind),
    visible: visiblePartsOf(element).length > 0,
    clickable: element.matches(`${CONTROLS},label,[tabindex]`) || getComputedStyle(element).cursor === 'pointer',
    state: stateOf(element),
    options:
      element instanceof HTMLSelectElement
        ? [...element.options].map((option) => ({
            text: clean(option.label),
            value: option.value,
            enabled: !option.matches(':disabled'),
          }))
        : [],
    layer: closest(element, (each) => each.matches(OVERLAYS))
      ? 'overlay'
      : closest(element, floats)
        ? 'floating'
        : 'page',
    form: form && handleOf(form),
    formAction: action ? new URL(action, document.baseURI).href : null,
    listeners: listenersOf(element),
    submits:
      form && submits
        ? ['name', 'value', 'formaction', 'onclick'].map((name) => element.getAttribute(name)).join('\n')
        : null,
    dialog: dialogTitle(element),
    // A frame with no address of its own goes by its parent's.
    frame: window === top ? null : location.protocol.startsWith('http') ? location.href : document.baseURI,
  };
}
