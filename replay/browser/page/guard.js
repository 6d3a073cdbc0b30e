// Lets trusted input through to the aimed element and to no other. The test runs as each event arrives, so an
// element that moved or was replaced after the aim is never hit by mistake.
import { accessibleName } from './accname.js';
import { nextTask } from './changes.js';
import { formOf } from './describe.js';
import { isSuperseded } from './dom.js';

const POINTER = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
const KEYBOARD = ['keydown', 'keypress', 'beforeinput'];
/** A document that arrives between aim and input must not get the input meant for its predecessor. */
const UNCLAIMED_MS = 2000;

/**
 * @typedef {object} Armed
 * @property {EventTarget[]} targets What may get the input: the element and its labels. None, to stop all input.
 * @property {boolean} [submit] Send the form where Enter alone would not.
 * @property {boolean} [dragging] Only the press is checked.
 * @property {boolean} [leavesField] The press takes the focus from a field, whose message may then move the target.
 * @property {() => boolean} [isUnchanged] A list may give the same element to another record as the pointer arrives.
 * @property {() => void} [onInput]
 * @property {Event} [dragStart]
 * @property {'hit' | 'missed'} [first] Where the first event went.
 * @property {boolean} [clicked]
 * @property {string} [refusedBy]
 */

/** @type {{ armed: Armed | null, claimed: boolean, early: boolean, announced: WeakMap<EventTarget, string> }} */
export const guard = {
  armed: null,
  claimed: document.readyState !== 'loading',
  early: document.readyState === 'loading',
  announced: new WeakMap(),
};
const born = performance.now();

/** @param {Event} event */
function stop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Event} event */
function check(event) {
  const { armed } = guard;
  if (!event.isTrusted || isSuperseded()) return;
  if (!armed) {
    if (!guard.claimed && performance.now() - born < UNCLAIMED_MS) stop(event);
    return;
  }
  const hit = event.composedPath().some((each) => armed.targets.includes(each));
  armed.first ??= hit && (armed.isUnchanged?.() ?? true) ? 'hit' : 'missed';
  armed.onInput?.();
  // Once a key or click has arrived, what the browser derives from it, such as a label's click, goes where it goes.
  const derived =
    armed.clicked ||
    armed.dragging ||
    (event.type === 'click' && /** @type {MouseEvent} */ (event).detail === 0) ||
    KEYBOARD.includes(event.type);
  if (armed.first === 'missed' || (!hit && !derived)) stop(event);
  else if (event.type === 'click') armed.clicked = true;
  else if (event.type === 'pointerdown' && armed.leavesField) {
    // The release then follows the pressed element wherever it goes.
    /** @type {Element} */ (event.composedPath()[0]).setPointerCapture(/** @type {PointerEvent} */ (event).pointerId);
  }
}

/** Resolves once the page has dealt with the input: to true, unless the guard was armed anew meanwhile. */
export async function inputArrives() {
  const { armed } = guard;
  if (armed && !armed.first) {
    await new Promise((resolve) => (armed.onInput = () => resolve(null)));
    await nextTask();
  }
  return armed !== null && armed === guard.armed;
}

/** @param {Event} event */
function noteInvalid(event) {
  const field = event.composedPath()[0];
  if (guard.armed && field instanceof Element)
    guard.armed.refusedBy ??= accessibleName(field) || field.getAttribute('name') || 'a field';
}

/** @param {Event} event */
function noteDrag(event) {
  if (guard.armed) guard.armed.dragStart = event;
}

/** Whether the browser's own drag and drop has begun. */
export const isDragging = () => guard.armed?.dragStart?.defaultPrevented === false;

/** Enter sends a form only from a one-line field, and only if the form has a button or no other field. @param {Event} event */
function submitWhereEnterWouldNot(event) {
  const field = guard.armed?.submit && guard.armed.first === 'hit' ? guard.armed.targets[0] : null;
  const form = field instanceof Element && formOf(field);
  if (!form || event.defaultPrevented) return;
  const controls = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll('button,input')]);
  const button = controls.find((control) => ['submit', 'image'].includes(control.type));
  const lines = controls.filter(
    (control) => control.matches('input') && !['hidden', 'checkbox', 'radio', 'button', 'file'].includes(control.type),
  );
  if (field instanceof HTMLInputElement && (button || lines.length <= 1)) return;
  event.preventDefault();
  if (!button?.disabled) HTMLFormElement.prototype.requestSubmit.call(form, button);
}

/** A field's change is announced as soon as it is filled, so the browser's own, on leaving it, would be a second. @param {Event} event */
function dropRepeatedChange(event) {
  const field = /** @type {HTMLInputElement} */ (event.composedPath()[0]);
  if (event.isTrusted && guard.announced.get(field) === field.value) event.stopImmediatePropagation();
}

/** Adding a listener twice adds it once. `document.open()` removes them all, and some events stay inside a shadow root. @param {EventTarget} root */
export function listen(root = window) {
  for (const type of [...POINTER, ...KEYBOARD]) addEventListener(type, check, true);
  addEventListener('keydown', submitWhereEnterWouldNot);
  addEventListener('dragstart', noteDrag, true);
  root.addEventListener('invalid', noteInvalid, true);
  root.addEventListener('change', dropRepeatedChange, true);
}

listen();
