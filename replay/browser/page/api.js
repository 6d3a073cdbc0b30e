// What the driver may call. It lives in an isolated world, which the page's own scripts cannot reach.
import { aim, aimThrough, aimedElement, insert, release, scroll, set } from './aim.js';
import { briefLoad, changed, nextTask, wake } from './changes.js';
import { listenersOf } from './describe.js';
import { guard, inputArrives, isDragging } from './guard.js';
import { look } from './look.js';
import { regions } from './regions.js';
import { forgetTab, leave, readStorage, writeStorage } from './storage.js';

/** @typedef {import('./look.js').Query} Query */

/** Where the next step can only be a click on one element, this also saves the trip to aim at it. @param {Query} [query] */
async function releaseAndLook(query) {
  const receipt = await release();
  const page = query && look(query);
  const found = /** @type {{ handle: { node: number } }[]} */ ((page && Reflect.get(page, 'candidates')) ?? []);
  const isClick = found.length === 1 && ['press', 'toggle'].includes(query?.search?.kind ?? '');
  return { ...receipt, page, aimedAhead: isClick ? aim(found[0].handle, 'click', false) : null };
}

/**
 * Aims, enters a text or an option and reports, all in one trip. Where that cannot be done, it only aims.
 * @param {{ node: number }} handle @param {'replace' | 'append' | 'choose'} gesture @param {string | number} entry @param {Query} query
 */
async function enter(handle, gesture, entry, query) {
  const spot = aim(handle, gesture);
  if ('obstacle' in spot) return { spot };
  if (typeof entry === 'number' || Reflect.get(spot, 'setsValue')) set(entry);
  else if (!insert(entry)) return { spot };
  if (listenersOf(/** @type {Element} */ (aimedElement())) !== 'none') await nextTask();
  return { spot, released: await releaseAndLook(query) };
}

Object.assign(globalThis, {
  wbc: {
    /** @param {Query} query */
    async look(query) {
      Object.assign(guard, { claimed: true, armed: null });
      await briefLoad();
      return look(query);
    },
    /** @param {Query} query */
    async lookOnChange(query) {
      guard.armed = null;
      return (await changed()) ? look(query) : null;
    },
    release: releaseAndLook,
    /** @param {Query} query */
    releaseOnInput: async (query) => ((await inputArrives()) ? releaseAndLook(query) : null),
    expectNoInput: () => guard.armed?.onInput?.(),
    aim,
    aimThrough,
    aimedElement,
    enter,
    forgetTab,
    insert,
    isDragging,
    leave,
    readStorage,
    regions,
    scroll,
    set,
    wake,
    writeStorage,
  },
});
