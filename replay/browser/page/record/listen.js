// Reports a person's input, each with the evidence of the moment before the page reacts to it.
import { wasJustSet } from '../aim.js';
import { CONTROLS, stateOf } from '../describe.js';
import { all, clean, closest, focusedElement, handleOf, holds, isShown, parentOf } from '../dom.js';
import { guard } from '../guard.js';
import { objectsToClosing } from '../look.js';
import { messageText } from '../messages.js';
import { isEditor, kindOf, roleOf } from '../roles.js';
import { evidenceOf } from './evidence.js';
import { cameUnasked, noteAction, noteDocumentChanged, noteHover, noteWhatIsVisible, takeHoversFor } from './hovers.js';
import { report, reportView, watchChanges } from './views.js';

const DRAG_PIXELS = 10;
/** How long after an action a change of the page is taken for its effect. */
const EFFECT_MS = 1000;

/** @type {{ kind?: string, element?: Element, at: number, changed: boolean, sent: boolean, scrolled: boolean, clears: boolean, press?: { element: Element, x: number, y: number }, marking: boolean }} */
const last = { at: -Infinity, changed: true, sent: false, scrolled: false, clears: false, marking: false };
/** What each field held when the recorder last heard of it. @type {WeakMap<Element, string>} */
const held = new WeakMap();

/** @param {Event} event */
const targetOf = (event) => /** @type {Element} */ (event.composedPath().find((each) => each instanceof Element));
/** @param {Element} element */
const isToggle = (element) => kindOf(element, roleOf(element)) === 'toggle' || element.ariaPressed !== null;
/** @param {Element} element */
const takesText = (element) => kindOf(element, '') === 'field' && !element.matches('select');

/** @param {string} kind @param {Element | null} element @param {object} [details] @param {'text' | 'table'} [read] */
function act(kind, element, details = {}, read = undefined) {
  noteWhatIsVisible();
  reportView(true);
  for (const trigger of element ? takeHoversFor(element) : [])
    report({ t: 'act', kind: 'hover', ...evidenceOf(trigger) });
  const evidence = element && evidenceOf(element, read);
  const floats = (/** @type {Element} */ above) =>
    above.matches('dialog,[role*=dialog],[id*=cookie i],[class*=cookie i],[class*=banner i]') ||
    ['fixed', 'sticky'].includes(getComputedStyle(above).position);
  const clears = Boolean(
    element && kind === 'click' && cameUnasked(element) && (window !== top || closest(element, floats)),
  );
  // A banner in a frame of its own goes away with its document, which then cannot say so.
  const framed = clears && window !== top;
  report({ t: 'act', kind, ...evidence, scrolled: last.scrolled, ...details });
  if (framed) report({ t: 'cleared' });
  Object.assign(last, { kind, element, at: performance.now(), changed: false, sent: false, scrolled: false, clears });
  noteAction(kind !== 'fill' && Reflect.get(details, 'key') !== 'Tab');
}

/** The element that a press on `hit` is meant for. @param {Element} hit */
function pressed(hit) {
  const control = closest(hit, (above) => above.matches(`${CONTROLS},label`));
  if (
    control &&
    !(control.matches('[onclick]') && !control.matches('a,button,[role]') && clean(control.textContent).length > 100)
  )
    return control;
  const points = (/** @type {Element | null} */ element) => element && getComputedStyle(element).cursor === 'pointer';
  const isNamed = (/** @type {Element} */ element) =>
    element.textContent?.trim() || element.matches('[aria-label],[title],img[alt]');
  const named = closest(hit, (above) => above instanceof HTMLElement && (isNamed(above) || !points(parentOf(above))));
  // A press on an empty part of the page, or on a backdrop, is a press on nothing in particular.
  const isBackground =
    !named || (!points(hit) && (!isNamed(named) || named.querySelector('div,p,table,ul,form,button')));
  return isBackground ? document.body : named;
}

/** Alt-click marks an output, and Alt-Shift-click a text that must appear. @param {PointerEvent} event */
function mark(event) {
  const hit = targetOf(event);
  const table = hit
    .closest('caption,thead,tr:first-child:not(:has(td)),[role=columnheader]')
    ?.closest('table,[role=table],[role=grid]');
  const element = event.shiftKey ? hit : (table ?? hit);
  if (event.shiftKey) act('assert', null, { value: messageText(hit) });
  else act(table ? 'table' : 'output', element, { value: table ? '' : messageText(hit) }, table ? 'table' : 'text');
  element.animate({ outline: [`3px solid ${event.shiftKey ? 'green' : 'blue'}`, '3px solid transparent'] }, 1200);
}

/** @param {Element} element */
function click(element) {
  const control = element instanceof HTMLLabelElement ? element.control : element;
  // A toggle is reported by its own click, and a select or a file input by its change.
  if (control?.matches('select,input[type=checkbox],input[type=radio],input[type=file]')) return;
  const passive = !element.matches(CONTROLS) || takesText(element);
  act(isToggle(element) ? 'toggle' : 'click', control && takesText(control) ? control : element, { passive });
}

/** @param {Element} field */
const isFilling = (field) => last.kind === 'fill' && last.element === field;

/** @param {Element} field */
function fill(field) {
  const value = stateOf(field).value ?? '';
  if (value === (held.get(field) ?? null)) return;
  const details = { value: isEditor(field) ? value.replace(/\n+$/, '') : value, prior: held.get(field) ?? '' };
  if (isFilling(field) && last.press?.element !== field)
    report({ t: 'act', kind: 'fill', node: handleOf(field).node, ...details });
  else act('fill', field, details);
  Object.assign(last, { press: undefined, at: performance.now() });
  held.set(field, value);
}

/** The option that Enter or Tab would take. @param {Element} field */
function activeOption(field) {
  const owned = () =>
    all('[role=option][aria-selected=true]').find((option) =>
      field.ariaControlsElements?.some((list) => holds(list, option)),
    );
  const option = field.ariaActiveDescendantElement ?? (field.ariaExpanded === 'true' ? owned() : undefined);
  return option && isShown(option) ? option : undefined;
}

/** @param {KeyboardEvent} event */
function key(event) {
  const element = targetOf(event);
  // The page may have emptied the field since it was last typed into.
  if (takesText(element) && !isFilling(element)) held.set(element, stateOf(element).value ?? '');
  const name = event.key === ' ' ? 'Space' : event.key;
  const shortcut = event.ctrlKey || event.metaKey || event.altKey;
  const option = ['Enter', 'Tab'].includes(name) ? activeOption(element) : undefined;
  if (event.isComposing || ['Shift', 'Control', 'Alt', 'Meta', 'CapsLock'].includes(name)) return;
  if (option && (name === 'Enter' || takesText(element))) return act('click', option);
  if (takesText(element)) {
    // Enter in a field of several lines is a line break, unless the page takes it for itself.
    const breaksLine = name === 'Enter' && !(element instanceof HTMLInputElement);
    if (breaksLine) {
      const before = { ...evidenceOf(element), value: stateOf(element).value };
      setTimeout(() => {
        if (!event.defaultPrevented || (stateOf(element).value ?? '').length > (before.value ?? '').length) return;
        report({ t: 'act', ...before, kind: shortcut ? 'other' : 'key', key: name, value: undefined });
        last.kind = 'key';
      });
    } else if (['Enter', 'Tab', 'Escape'].includes(name)) act('key', element, { key: name, passive: name !== 'Enter' });
  } else if (element.matches('[role=option],[role^=menuitem]') && ['Enter', 'Space'].includes(name)) {
    act('click', element);
    last.press = { element, x: 0, y: 0 };
  } else if (
    !element.matches('select,input[type=radio]') &&
    !(element.matches('a[href],button,summary,input') && ['Enter', 'Space'].includes(name))
  ) {
    const movesInList =
      name.startsWith('Arrow') && element.matches('[role=option],[role^=menuitem],[role=listbox],[role=menu]');
    const aimed = element === document.body ? null : element;
    if (!movesInList && name !== 'Tab')
      act(shortcut || name.length === 1 ? 'other' : 'key', aimed, { key: name, passive: true });
  }
}

/** @type {{ [Type in keyof WindowEventMap]?: (event: WindowEventMap[Type]) => void }} */
const handlers = {
  pointerdown(event) {
    last.marking = event.altKey && event.button === 0;
    if (last.marking) return mark(event);
    const element = pressed(targetOf(event));
    if (event.button === 0) click(element);
    else act('other', element, { passive: true, gesture: 'right_click' });
    last.press = { element, x: event.clientX, y: event.clientY };
  },
  pointerup(event) {
    const { press } = last;
    if (
      !press ||
      last.marking ||
      Math.hypot(event.clientX - press.x, event.clientY - press.y) < DRAG_PIXELS ||
      takesText(press.element)
    )
      return;
    const under = document
      .elementsFromPoint(event.clientX, event.clientY)
      .find((each) => !holds(press.element, each) && each.textContent?.trim() !== press.element.textContent?.trim());
    if (getSelection()?.toString() && !last.changed) report({ t: 'cancel' });
    else if (under && !(holds(under, press.element) && press.element.matches('a,button')))
      report({ t: 'act', kind: 'drag', ...evidenceOf(dropTarget(under)) });
  },
  drop: (event) => report({ t: 'act', kind: 'drag', ...evidenceOf(dropTarget(targetOf(event))) }),
  dblclick: (event) => takesText(targetOf(event)) || report({ t: 'double' }),
  click(event) {
    const element = targetOf(event);
    if (element.matches('input[type=checkbox],input[type=radio]'))
      act('toggle', element, { checked: stateOf(element).checked });
    // A click with no press comes from a key, or is the one that Enter in a field gives its form's button.
    else if (event.detail === 0 && element === focusedElement() && last.press?.element !== element) click(element);
  },
  keydown: key,
  // A mask may take the key for itself and set the text, with no input event.
  keyup: (event) =>
    takesText(targetOf(event)) && held.has(targetOf(event)) && event.key.length === 1 && fill(targetOf(event)),
  focusin: (event) => takesText(targetOf(event)) && held.set(targetOf(event), stateOf(targetOf(event)).value ?? ''),
  mouseover(event) {
    const hovered = pressed(targetOf(event));
    noteHover(hovered === document.body ? null : hovered);
  },
  scroll: () => (last.scrolled = true),
};

/** An empty list is known by its container's name. @param {Element} under */
const dropTarget = (under) =>
  closest(under, (above) => above.textContent?.trim() || above.matches('[aria-label],[id]')) ?? under;

/** Scripts set selects, files and dates on a person's behalf, so these events need not be trusted. @param {Event} event */
function noteNewValue(event) {
  const element = targetOf(event);
  const byPage =
    !event.isTrusted && performance.now() - last.at < 40 && last.element !== element && !wasJustSet(element);
  if (element instanceof HTMLInputElement && element.type === 'file') {
    if (event.type === 'change')
      act(element.files?.length === 1 ? 'upload' : 'other', element, {
        value: element.files?.[0]?.name,
        gesture: 'upload_of_several_files',
      });
  } else if (element instanceof HTMLSelectElement) {
    if (event.type === 'change' && !byPage && isShown(element))
      act(element.selectedOptions.length > 1 ? 'other' : 'choose', element, {
        value: clean(element.selectedOptions[0]?.label),
        gesture: 'choice_of_several_options',
      });
  } else if (
    takesText(element) &&
    event.type === 'input' &&
    (event.isTrusted || (!byPage && element === focusedElement()))
  ) {
    // The page's own handlers run first, so that a mask has had its say.
    setTimeout(() => isFilling(element) && fill(element));
    fill(element);
  }
}

function listenToPerson() {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
    addEventListener(type, swallowMarks, true);
  for (const type of Object.keys(handlers)) addEventListener(type, dispatchToHandler, true);
  for (const type of ['input', 'change']) addEventListener(type, noteNewValue, true);
  addEventListener('click', cancelFileChooserClick, true);
}

/** @param {Event} event */
function dispatchToHandler(event) {
  if (event.isTrusted && !last.marking) Reflect.get(handlers, event.type)(event);
}

/** The page must not react to a mark. @param {Event} event */
function swallowMarks(event) {
  if (event.type === 'pointerdown' && event.isTrusted) {
    last.marking = false;
    if (/** @type {PointerEvent} */ (event).altKey) handlers.pointerdown?.(/** @type {PointerEvent} */ (event));
  }
  if (!last.marking) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (event.type === 'click') setTimeout(() => (last.marking = false));
}

/** A button that only opens the file chooser is no step: replay hands the file to the input. @param {Event} event */
function cancelFileChooserClick(event) {
  if (!event.isTrusted && targetOf(event).matches('input[type=file]') && performance.now() - last.at < EFFECT_MS)
    report({ t: 'cancel' });
}

guard.claimed = true;
listenToPerson();
addEventListener('wbc-message-sent', () => {
  if (!last.sent) report({ t: 'sent' });
  last.sent = true;
});
watchChanges(
  (records) => {
    noteDocumentChanged();
    const matters = (/** @type {MutationRecord} */ record) =>
      record.type !== 'attributes' || record.target !== last.element || !takesText(last.element);
    if (last.changed || performance.now() - last.at > EFFECT_MS || !records.some(matters)) return;
    last.changed = true;
    report({ t: 'changed' });
  },
  () => {
    // `document.open()` removes the listeners.
    listenToPerson();
    noteWhatIsVisible();
    const { element } = last;
    if (!element || performance.now() - last.at > EFFECT_MS) return;
    if (isToggle(element)) report({ t: 'state', node: handleOf(element).node, checked: stateOf(element).checked });
    if (last.clears && !(element.isConnected && isShown(element))) report({ t: 'cleared' });
  },
);
Object.assign(Reflect.get(globalThis, 'wbc'), {
  /** Reports the last view, and says whether the page objects to being closed. */
  finish() {
    reportView(false);
    return objectsToClosing();
  },
});
