// A scenario's pages: revising them, and turning them into routes for the site.

import { readFileSync } from 'node:fs';
import { extname } from 'node:path';

const LAYOUT = readFileSync(new URL('../layout.html', import.meta.url), 'utf8');
const CONTENTS = ['html', 'text', 'redirect', 'hangUp'];
/** @type {Record<string, string>} */
const TYPES = { '.js': 'text/javascript; charset=utf-8', '.css': 'text/css' };

/**
 * @typedef {Record<string, Record<string, any>>} Routes As `POST /__routes` takes them.
 *
 * @typedef {object} Revision
 * @property {Record<string, string | object>} [routes] A string is a page. A reply with no content amends the old one.
 * @property {Record<string, string>} [edit] Old text to new, in every page at once.
 * @property {string} [append] Markup for the end of the first page.
 */

/**
 * @param {Routes} original
 * @param {Revision} [revision]
 * @returns {Routes}
 */
export function revise(original, { routes = {}, edit = {}, append = '', ...unknown } = {}) {
  if (Object.keys(unknown).length > 0) throw new Error(`unknown key ${Object.keys(unknown)[0]}`);
  const revised = structuredClone(original);
  for (const [route, given] of Object.entries(routes)) {
    const reply = typeof given === 'string' ? { html: given } : given;
    revised[route] = { ...(CONTENTS.some((key) => key in reply) ? {} : revised[route]), ...reply };
  }

  const pages = Object.values(revised).filter((reply) => 'html' in reply);
  const unused = new Set(Object.keys(edit));
  if (unused.size > 0) {
    // One pass, so that two texts can swap places.
    const anyOld = new RegExp([...unused].map(RegExp.escape).join('|'), 'g');
    for (const page of pages) {
      page.html = page.html.replace(anyOld, (/** @type {string} */ old) => {
        unused.delete(old);
        return edit[old];
      });
    }
  }
  if (unused.size > 0) throw new Error(`no page holds: ${[...unused].join(', ')}`);
  pages[0].html += append;
  return revised;
}

/**
 * Puts each page in the layout, and adds the bundles that the pages name.
 * @param {Routes} routes
 * @param {import('./apps.mjs').Apps} apps
 * @returns {Routes}
 */
export function publish(routes, { bundles, markup }) {
  const published = structuredClone(routes);
  for (const page of Object.values(published).filter((reply) => 'html' in reply)) {
    /** @type {string} */
    const body = page.html.replace(
      /@markup:(\w+)@/g,
      (/** @type {string} */ _, /** @type {string} */ app) => markup[app],
    );
    const title = /<h1[^>]*>([^<]+)/.exec(body)?.[1] ?? 'Back office';
    page.html = LAYOUT.replace('@title@', () => title).replace('@body@', () => body);
    for (const [path, file] of body.matchAll(/\/apps\/([\w.-]+)/g)) {
      const headers = { 'content-type': TYPES[extname(file)] };
      published[`GET ${path}`] = { text: bundles[file], headers, ...routes[`GET ${path}`] };
    }
  }
  return published;
}
