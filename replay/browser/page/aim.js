// Getting ready for an input, and saying afterwards what became of it.
import { nextTask } from './changes.js';
import { CONTROLS, isAsDescribed, isNativeField, stateOf, visiblePartsOf } from './describe.js';
import { boxOf, closest, elementOf, focusedElement, holds, isShown, labelsOf, parentOf } from './dom.js';
import { guard, listen } from './guard.js';
import { scrollAround } from './scrolling.js';

/** Input types that take no typed text; their value is set. */
const SET_TYPES = ['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range'];
/** Only these need their target to keep still. */
const POINTING = ['click', 'hover', 'drag', 'drop'];
const GEOMETRY = /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|width|height|max)/;
/** Where in its box an element is tried, as fractions. */
const SPOTS = [
  [0.5, 0.5],
  [0.1, 0.5],
  [0.9, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];

/** @typedef {'click' | 'hover' | 'drag' | 'drop' | 'replace' | 'append' | 'choose' | 'key' | 'submit' | 'touch'} Gesture */

/** @type {{ element?: Element, gesture?: Gesture, at?: DOMRect }} */
const aimed = {};

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element;) element = inner;
  return element;
}

/** Whether an animation that will end is moving the element. @param {Element} element */
function isMoving(element) {
  return document.getAnimations().some(({ effect, playState }) => {
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
    const moves = effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => GEOMETRY.test(property)));
    return moves && effect.target && holds(effect.target, element) && effect.getComputedTiming().endTime !== Infinity;
  });
}

/** A point where `accepts` passes what is on top, after scrolling if need be. @param {Element} part @param {(hit: Element) => unknown} accepts @param {boolean} scrolls */
function pointOn(part, accepts, scrolls) {
  for (const block of /** @type {(ScrollLogicalPosition | null)[]} */ ([null, 'center', 'end', 'start'])) {
    if (block && !scrolls) break;
    if (block) part.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
    const box = boxOf(part) ?? new DOMRect();
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    for (const [across, down] of width > 0 && height > 0 ? SPOTS : []) {
      const [x, y] = [left + across * width, top + down * height];
      const hit = elementAt(x, y);
      if (hit && accepts(hit)) return { x, y };
    }
  }
  return undefined;
}

/** @param {Element} element @param {Gesture} gesture @param {boolean} scrolls */
function reach(element, gesture, scrolls) {
  const parts = visiblePartsOf(element);
  const points = POINTING.includes(gesture);
  const accepts = (/** @type {Element} */ part) => (/** @type {Element} */ hit) => {
    // A click on a row must not land on the button that lies in its middle.
    const inner = closest(
      hit,
      (each) => each === part || (gesture === 'click' && each !== element && each.matches(CONTROLS)),
    );
    // Slotted text is hit as the component that it belongs to.
    if (inner === part || (hit.shadowRoot?.contains(part) && part.querySelector('slot'))) return true;
    // A field may lie under its own label, icon or restyled stand-in.
    const wrapper = closest(parentOf(element), (each) => holds(each, hit));
    const nearby =
      wrapper &&
      [parentOf(element), element.parentElement?.parentElement].includes(wrapper) &&
      !wrapper.matches('body,main,form');
    return (
      !points &&
      (labelsOf(element).some((label) => holds(label, hit)) ||
        (nearby && !closest(hit, (each) => !holds(each, element) && getComputedStyle(each).position === 'fixed')))
    );
  };
  for (const part of parts) {
    const point = pointOn(part, accepts(part), scrolls);
    if (point) return points && isMoving(part) ? 'moving' : point;
  }
  return parts.length ? 'covered' : 'hidden';
}

/** @param {Element} element @param {Gesture} gesture */
function takeFocus(element, gesture) {
  // A frame's body is its active element even while the frame has no focus.
  if (focusedElement() !== element || !document.hasFocus())
    /** @type {HTMLElement} */ (element).focus({ preventScroll: true });
  if (focusedElement() !== element) return false;
  if (gesture !== 'replace' && gesture !== 'append') return true;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  if (gesture !== 'append') return true;
  if ('selectionEnd' in element && element.selectionEnd !== null)
    Reflect.set(element, 'selectionStart', element.selectionEnd);
  else getSelection()?.modify('move', 'forward', 'documentboundary');
  // Firefox knows no such boundary.
  if (!isNativeField(element) && !getSelection()?.isCollapsed) getSelection()?.collapseToEnd();
  return true;
}

/** Checks the element, scrolls to it and arms the guard. Sends nothing. @param {{ node: number }} handle @param {Gesture} gesture */
export function aim(handle, gesture, scrolls = true) {
  guard.claimed = true;
  const element = elementOf(handle);
  const types = gesture === 'replace' || gesture === 'append';
  // A submit goes to the field that was just filled, which has changed by that.
  if (!element?.isConnected || (gesture !== 'submit' && gesture !== 'drop' && !isAsDescribed(element)))
    return { obstacle: 'gone' };
  if (
    !['hover', 'drop'].includes(gesture) &&
    closest(element, (each) => each.matches(':disabled:not(fieldset),[aria-disabled=true]'))
  )
    return { obstacle: 'disabled' };
  if (types && element.hasAttribute('readonly')) return { obstacle: 'readOnly' };
  const point = gesture === 'touch' ? { x: 0, y: 0 } : reach(element, gesture, scrolls);
  if (typeof point === 'string') return { obstacle: point };
  if (gesture === 'drop') return point;
  if ((types || ['key', 'submit'].includes(gesture)) && !takeFocus(element, gesture))
    return { obstacle: 'unfocusable' };
  const focused = focusedElement();
  listen(element.getRootNode() === document ? window : element.getRootNode());
  const leavesField = gesture === 'click' && focused !== element && focused !== null && guard.announced.has(focused);
  guard.armed = {
    targets: [element, ...labelsOf(element)],
    submit: gesture === 'submit',
    dragging: gesture === 'drag',
    leavesField,
    isUnchanged: gesture === 'click' ? () => isAsDescribed(element) : undefined,
  };
  Object.assign(aimed, { element, gesture, at: element.getBoundingClientRect() });
  return {
    ...point,
    setsValue: types && element instanceof HTMLInputElement && SET_TYPES.includes(element.type),
    isEmpty: stateOf(element).value === '',
  };
}

/** @param {Element} element */
function hasMoved(element) {
  const box = element.getBoundingClientRect();
  return aimed.at !== undefined && box.width > 0 && Math.hypot(box.x - aimed.at.x, box.y - aimed.at.y) >= 1;
}

/** Turns a point inside a frame into one of this document, which gets none of the input. @param {Element} frame @param {number} x @param {number} y @param {Gesture} gesture */
export function aimThrough(frame, x, y, gesture) {
  const style = getComputedStyle(frame);
  for (const scrolls of [false, true]) {
    const before = frame.getBoundingClientRect();
    if (scrolls) scrollBy({ top: before.top + y - innerHeight / 2, behavior: 'instant' });
    const box = frame.getBoundingClientRect();
    const point = {
      x: box.left + frame.clientLeft + parseFloat(style.paddingLeft) + x,
      y: box.top + frame.clientTop + parseFloat(style.paddingTop) + y,
    };
    if (elementAt(point.x, point.y) === frame) {
      listen();
      guard.armed = { targets: [] };
      return POINTING.includes(gesture) && isMoving(frame) ? { obstacle: 'moving' } : point;
    }
    if (!scrolls) frame.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  }
  return { obstacle: isShown(frame) ? 'covered' : 'hidden' };
}

/** @param {Element} field @param {string[]} types */
function announce(field, ...types) {
  for (const type of types) field.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}

/** Sets the aimed select's option or the aimed input's value, for which there is no trusted input. @param {number | string} choice */
export function set(choice) {
  const field = /** @type {HTMLSelectElement} */ (aimed.element);
  if (!field.isConnected || !guard.armed) return;
  guard.armed.first = 'hit';
  if (typeof choice === 'string') field.value = choice;
  else field.options[choice].selected = true;
  announce(field, 'input', 'change');
  guard.announced.set(field, field.value);
}

/**
 * Types into the aimed field from here, and says whether it did. The page gets the same trusted input event as from the
 * keyboard, and no earlier one, so this is only for a plain field where nothing listens for those.
 * @param {string} text @param {boolean} [anyway] For a browser that can only press keys, which not every text has.
 */
export function insert(text, anyway) {
  const field = aimed.element;
  if (!field || !guard.armed || focusedElement() !== field) return false;
  const question = new Event('wbc-listeners-ignore-typing', { cancelable: true, composed: true });
  const isUnheard = () => !/^$|[\r\n]/.test(text) && !field.dispatchEvent(question);
  if (!(isNativeField(field) ? anyway || isUnheard() : anyway && /[\p{Cc}\p{Co}]/u.test(text))) return false;
  guard.armed.first = 'hit';
  if (!document.execCommand('insertText', false, text)) guard.armed.first = undefined;
  return guard.armed.first === 'hit';
}

/** Whether the driver, not the page, has just set this field. @param {Element} field */
export const wasJustSet = (field) => field === aimed.element && guard.armed?.first === 'hit';

export const aimedElement = () => aimed.element;

/** Disarms the guard, and says where the input went. */
export async function release() {
  const [{ element, gesture }, armed] = [aimed, guard.armed];
  guard.armed = null;
  if (!armed?.targets.length || !element) return { reached: 'unknown' };
  if (
    armed.first === 'hit' &&
    (gesture === 'replace' || gesture === 'append') &&
    isNativeField(element) &&
    !SET_TYPES.includes(element.type)
  ) {
    element.dispatchEvent(new KeyboardEvent('keyup', { key: 'Unidentified', bubbles: true, composed: true }));
    announce(element, 'change');
    guard.announced.set(element, element.value);
  }
  const state = stateOf(element);
  // A script that only checks its form leaves the focus where it is; a refused submission moves it to the field.
  const refused = armed.refusedBy && focusedElement()?.matches(':invalid');
  const receipt = {
    // With no event seen, the input was dropped, unless a listener of the page's own came before the guard.
    reached: armed.first ?? (guard.early ? 'missed' : 'unknown'),
    state,
    incomplete: gesture === 'click' && !armed.clicked && (!armed.first || hasMoved(element)),
    refusedBy: refused && gesture !== 'replace' && gesture !== 'append' ? armed.refusedBy : null,
  };
  // A field's own state shows at once. Anything else may be answered from the page's queue of tasks.
  if (state.value === undefined ? state.checked === undefined : gesture !== 'replace' && gesture !== 'choose')
    await nextTask();
  return receipt;
}

/** @param {string} direction @param {number} amount @param {boolean} fromAimed */
export function scroll(direction, amount, fromAimed) {
  scrollAround(fromAimed ? aimed.element : undefined, direction, amount);
  guard.armed = null;
}
