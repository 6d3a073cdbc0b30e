// What a site keeps in the browser beside its cookies.

/** @typedef {{ name: string, value: string }[]} Items */

/** @param {Storage} storage @returns {Items} */
const itemsOf = (storage) =>
  Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '').map((name) => ({
    name,
    value: storage.getItem(name) ?? '',
  }));

export function readStorage() {
  if (!origin.startsWith('http')) return null;
  return { origin, localStorage: itemsOf(localStorage), sessionStorage: itemsOf(sessionStorage) };
}

/** @param {{ origin: string, localStorage: Items, sessionStorage: Items }} kept */
export function writeStorage(kept) {
  if (origin !== kept.origin) return false;
  for (const { name, value } of kept.localStorage) localStorage.setItem(name, value);
  for (const { name, value } of kept.sessionStorage) sessionStorage.setItem(name, value);
  return true;
}

/** An empty page that this document opens keeps its origin and its process. */
export const leave = () => location.replace('about:blank');

/** Removes what the tab keeps across its pages, and gives the origin for which that was done. */
export function forgetTab() {
  sessionStorage.clear();
  localStorage.clear();
  window.name = '';
  return origin;
}
