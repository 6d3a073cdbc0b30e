// What the driver may call. It lives in an isolated world, which the page's own scripts cannot reach.
import { aim, aimThrough, aimedElement, follow, release, scroll, set } from './aim.js';
import { changed } from './changes.js';
import { guard } from './guard.js';
import { look } from './look.js';

Object.assign(globalThis, {
  wbc: {
    /** @param {import('./look.js').Query} query */
    look(query) {
      Object.assign(guard, { claimed: true, armed: null });
      return look(query);
    },
    /** @param {Parameters<typeof aim>} args */
    aim(...args) {
      guard.claimed = true;
      return aim(...args);
    },
    aimThrough,
    aimedElement,
    changed,
    follow,
    release,
    scroll,
    set,
  },
});
