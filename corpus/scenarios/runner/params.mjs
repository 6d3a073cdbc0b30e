// Turns the values that `wbc compile` found into the new ones.

import { fileToUpload } from './tabs.mjs';

/**
 * @param {Record<string, string | null>} found Parameter id to recorded text; null for a secret or a file.
 * @param {import('./scenarios.mjs').Scenario} scenario
 * @param {string} folder
 * @returns {Record<string, string>}
 */
export function newParams(found, { recorded, replayed, secrets }, folder) {
  const entered = recorded.steps.flatMap(({ action, enters }) => (enters ? [{ name: enters, action }] : []));
  const nameOf = (/** @type {string} */ text) =>
    Object.keys(recorded.values).find((name) => recorded.values[name] === text.trim());
  const named = Object.values(found).map((text) => text && nameOf(text));
  const withheld = entered
    .filter(({ name, action }) => action === 'upload' || (secrets.includes(name) && !named.includes(name)))
    .map(({ name, action }) =>
      action === 'upload' ? fileToUpload(folder, replayed.values[name]) : replayed.values[name],
    );

  // A password and its confirmation may be one parameter or two.
  const blanks = Object.values(found).filter((text) => text === null).length;
  const fillers = blanks < withheld.length ? [...new Set(withheld)] : withheld;
  if (blanks !== fillers.length) {
    throw new Error(`${fillers.length} secrets and files were entered, but the values are ${JSON.stringify(found)}`);
  }

  /** @param {string | null} text */
  const renew = (text) => {
    if (text === null) return `${fillers.shift()}`;
    const name = nameOf(text);
    // What was not typed, such as a chosen option, stays as it was.
    return name ? replayed.values[name] : text;
  };
  return Object.fromEntries(Object.entries(found).map(([id, text]) => [id, renew(text)]));
}
