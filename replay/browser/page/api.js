// What the driver may call. It lives in an isolated world, which the page's own scripts cannot reach.
import { aim, aimThrough, aimedElement, release, scroll, set } from './aim.js';
import { briefLoad, changed, wake } from './changes.js';
import { guard, inputArrives, isDragging } from './guard.js';
import { look } from './look.js';
import { regions } from './regions.js';
import { forgetTab, leave, readStorage, writeStorage } from './storage.js';

/** @typedef {import('./look.js').Query} Query */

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
    /** @param {Query} [query] */
    release: async (query) => ({ ...(await release()), page: query && look(query) }),
    /** @param {Query} [query] */
    releaseOnInput: async (query) =>
      (await inputArrives()) ? { ...(await release()), page: query && look(query) } : null,
    expectNoInput: () => guard.armed?.onInput?.(),
    aim,
    aimThrough,
    aimedElement,
    forgetTab,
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
