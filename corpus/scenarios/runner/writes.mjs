// One spelling for a write, whatever its encoding and the order of its fields.

/**
 * @param {string} pattern `METHOD /path name=value&name=value`
 * @param {(text: string) => string} fill Puts the values in. It runs after the split, since a value may hold `&`.
 */
export function expectedWrite(pattern, fill) {
  const [method, path, ...words] = pattern.split(' ');
  const fields = words.length > 0 ? words.join(' ').split('&') : [];
  return spell(method, fill(path), fields.map(fill));
}

/** @param {{ method: string, path: string, body: string }} write From the site's log. */
export function receivedWrite({ method, path, body }) {
  const fields = decode(body).map(([name, value]) => `${name}=${value}`.replaceAll('\r\n', '\n'));
  return spell(method, path, fields);
}

/** @type {(method: string, path: string, fields: string[]) => string} */
function spell(method, path, fields) {
  return `${method} ${path} ${JSON.stringify(fields.toSorted())}`;
}

/**
 * @param {string} body JSON, multipart or URL-encoded. An uploaded file is spelled `name:contents`.
 * @returns {[string, unknown][]}
 */
function decode(body) {
  if (body.startsWith('{')) return Object.entries(JSON.parse(body));
  if (!body.startsWith('--')) return [...new URLSearchParams(body)];
  const parts = body.matchAll(/; name="(.*?)"(?:; filename="(.*?)")?.*?\r\n\r\n(.*?)\r\n--/gs);
  return [...parts].map(([, name, file, contents]) => [name, file ? `${file}:${contents}` : contents]);
}
