// Works out what brought each control into view: the page by itself, an action, or the pointer resting somewhere.
import { CONTROLS } from '../describe.js';
import { all, closest, forgetStructure, holds, parentOf } from '../dom.js';

/** A control that shows this long after the pointer arrived, or after an action, did not come because of it. */
const HOVER_REACH_MS = 1000;
const ACTION_REACH_MS = 1500;
const MOST_CONTROLS = 3000;

/** For each control that is visible: what revealed it. @type {WeakMap<Element, Element | 'page' | 'action'>} */
const revealedBy = new WeakMap();
/** @type {{ hovered: Element | null, hoveredAt: number, actedAt: number, scanned: boolean, stale: boolean }} */
const pointer = { hovered: null, hoveredAt: 0, actedAt: -Infinity, scanned: false, stale: false };

/** Whether resting on `trigger` can plausibly have opened `control`. @param {Element} trigger @param {Element} control */
function opens(trigger, control) {
  const shared = closest(trigger, (above) => holds(above, control));
  const near =
    [trigger, parentOf(trigger), trigger.parentElement?.parentElement].includes(shared) &&
    !shared?.matches('body,html,main,form');
  return !holds(control, trigger) && (near || trigger.matches('[aria-haspopup],[aria-expanded],[aria-controls]'));
}

export function noteWhatIsVisible() {
  if (pointer.stale) forgetStructure();
  const now = performance.now();
  const trigger =
    pointer.hoveredAt > pointer.actedAt && now - pointer.hoveredAt < HOVER_REACH_MS && pointer.scanned
      ? pointer.hovered
      : null;
  for (const control of all(`${CONTROLS},li`).slice(0, MOST_CONTROLS)) {
    if (!control.checkVisibility({ visibilityProperty: true })) revealedBy.delete(control);
    else if (!revealedBy.has(control)) {
      revealedBy.set(
        control,
        trigger && opens(trigger, control) ? trigger : now - pointer.actedAt < ACTION_REACH_MS ? 'action' : 'page',
      );
    }
  }
  pointer.stale = false;
  pointer.scanned = document.readyState !== 'loading';
}

export function noteDocumentChanged() {
  pointer.stale = true;
}

/** @param {Element | null} hovered */
export function noteHover(hovered) {
  // What came up before the pointer arrived, and perhaps under it, was not opened by this.
  if (pointer.stale) noteWhatIsVisible();
  Object.assign(pointer, { hovered, hoveredAt: performance.now() });
  noteWhatIsVisible();
}

/** @param {boolean} asks Nobody asks for a popup by typing. */
export function noteAction(asks) {
  pointer.actedAt = asks ? performance.now() : -Infinity;
  pointer.hovered = null;
}

/** The elements to rest on, in order, to bring `control` into view. Each is given once. @param {Element} control @returns {Element[]} */
export function takeHoversFor(control) {
  const known = closest(control, (above) => revealedBy.has(above));
  const trigger = known && revealedBy.get(known);
  if (!known || !(trigger instanceof Element)) return [];
  revealedBy.set(known, 'action');
  return [...takeHoversFor(trigger), trigger];
}

/** @param {Element} control */
export const cameUnasked = (control) => (revealedBy.get(control) ?? 'page') === 'page';
