// The selectors of a Chrome DevTools Recorder file. Only a live compile uses them, to find the elements whose
// evidence it then records.
import { accessibleName } from './accname.js';
import { holds, isShown, queryAll } from './dom.js';
import { roleOf } from './roles.js';

/** @param {string} selector @returns {Element[]} */
function matching(selector) {
  const [, engine, body] = /^(?:(aria|text|xpath|pierce)\/)?(.*)$/s.exec(selector) ?? [];
  if (engine === 'xpath') {
    const found = document.evaluate(body, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index)).filter(
      (node) => node instanceof Element,
    );
  }
  if (engine === 'text') {
    const has = (/** @type {Element} */ element) => element.textContent?.includes(body);
    return queryAll('body *').filter((element) => has(element) && ![...element.children].some(has));
  }
  if (engine === 'aria') {
    const [, name, role] = /^(.*?)(?:\[role="(.*)"\])?$/s.exec(body) ?? [];
    return queryAll('body *').filter(
      (element) => (!role || roleOf(element) === role) && (!name || accessibleName(element) === name),
    );
  }
  return queryAll(body);
}

/** @param {string[]} chain */
function follow(chain) {
  try {
    const within = (/** @type {Element[]} */ outer, /** @type {Element[]} */ inner) =>
      inner.filter((element) => outer.some((host) => holds(host, element)));
    return chain.map(matching).reduce(within).filter(isShown);
  } catch {
    // A selector that this browser cannot parse finds nothing; the next alternative may.
    return [];
  }
}

/** The one element that an alternative finds, or else all that the first one with any finds. @param {string[][]} chains */
export function select(chains) {
  const found = chains.filter((chain) => chain.length).map(follow);
  return found.find((elements) => elements.length === 1) ?? found.find((elements) => elements.length) ?? [];
}
