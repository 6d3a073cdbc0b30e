// The first look and the first input in a process compile this script, and load fonts and editing code.
import { aim, release } from './aim.js';
import { all, handleOf } from './dom.js';
import { look } from './look.js';

/** Does that on the driver's own empty page, while the process would otherwise wait for the first real one. */
export function warmUp() {
  document.body.innerHTML = '<h1>a</h1><form><label>b <input></label><button>b</button></form>';
  const search = { names: [['b']], id: null, fieldName: null, row: null, tag: null, selectors: [] };
  const flags = { section: false, plainText: false, focused: false, explore: false };
  look({ search: { kind: 'any', ...search, ...flags }, fields: [], headings: true, messages: true, unload: false });
  aim({ node: handleOf(all('input')[0]).node ?? 0 }, 'replace');
  document.execCommand('insertText', false, 'c');
  void release();
  document.body.replaceChildren();
}
