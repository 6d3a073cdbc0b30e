/** Sends JSON, and says whether the server agreed. */
export async function post(path, fields) {
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(fields) };
  return (await fetch(path, request)).ok;
}
