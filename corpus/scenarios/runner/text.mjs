// Text helpers that Node 20 lacks.

/** @param {string} text */
export function escapeRegExp(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
