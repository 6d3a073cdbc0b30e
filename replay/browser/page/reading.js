// Text and tables as outputs. What such an element says changes, so it is known by what stands beside it.
import { ariaName } from './accname.js';
import { clean } from './dom.js';

const CELLS = 'th,td,[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]';

/** @param {Element} table */
function rowsOf(table) {
  const own = (/** @type {Element} */ row) =>
    row.closest('table,[role=table],[role=grid]') === table && row.checkVisibility();
  const cells = (/** @type {Element} */ row) =>
    [...row.querySelectorAll(CELLS)].filter((cell) => cell.closest('tr,[role=row]') === row);
  return [...table.querySelectorAll('tr,[role=row]')].filter(own).map((row) => cells(row).map(wholeText));
}

/** @param {Element} element */
const wholeText = (element) =>
  (element instanceof HTMLElement ? element.innerText : (element.textContent ?? '')).trim();

/** @param {Element} element @returns {[string, string][]} */
export function captionsOf(element) {
  let before = element.previousSibling;
  while (before && (before instanceof Comment || !before.textContent?.trim())) before = before.previousSibling;
  const header = element.querySelector('tr,[role=row]');
  const caption = element.matches('table,[role=table],[role=grid]')
    ? (element.querySelector('caption')?.textContent ??
      [...(header?.querySelectorAll('th,[role=columnheader]') ?? [])].map((cell) => cell.textContent).join(' '))
    : before?.textContent;
  /** @type {[string, string][]} */
  const captions = [
    ['aria', element.matches('[aria-label],[aria-labelledby]') ? ariaName(element) : ''],
    ['label', (caption ?? '').length <= 200 ? clean(caption) : ''],
  ];
  return captions.filter(([, name]) => name);
}

/** The facts that stand in for a control's, for an element that is to be read. @param {Element} element @param {string} kind */
export const reading = (element, kind) => ({
  kind,
  names: captionsOf(element),
  state: { value: kind === 'table' ? '' : element instanceof HTMLInputElement ? element.value : wholeText(element) },
  table: kind === 'table' ? rowsOf(element) : [],
});
