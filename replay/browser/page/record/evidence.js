// All that is known about an element at the moment a person acts on it.
import { describe } from '../describe.js';
import { all, closest, elementOf, fold, forgetStructure, handleOf, holds } from '../dom.js';
import { reading } from '../reading.js';
import { find } from '../search.js';
import { controlBefore, headingOver, recordOf, rowFinder } from '../surroundings.js';

const MOST_RIVALS = 50;

/** Not a field's content, nor the text before a box that has its own after it. @param {ReturnType<typeof describe>['names']} names */
function ownNames(names) {
  const hasTextBeside = names.some(([source]) => source === 'beside');
  return names.filter(([source]) => source !== 'content' && !(source === 'near' && hasTextBeside));
}

/** The visible elements that share a name with this one, or like it have none. @param {Element} element @param {ReturnType<typeof describe>} facts */
function rivalsOf(element, facts) {
  const namesOf = (/** @type {typeof facts} */ each) => ownNames(each.names).map(([, name]) => fold(name ?? ''));
  const names = namesOf(facts);
  const { candidates } = find({
    kind: /** @type {'press'} */ (facts.kind),
    names: names.map((name) => name.match(/[\p{L}\p{N}]+/gu) ?? [name]),
    id: null,
    fieldName: null,
    row: null,
    section: false,
    plainText: facts.kind === 'press' && names.length > 0 && !['button', 'link'].includes(facts.role),
    tag: facts.tag,
    focused: false,
    selectors: [],
    explore: false,
  });
  const isNamesake = (/** @type {typeof facts} */ other) =>
    names.length
      ? namesOf(other).some((name) => names.includes(name))
      : other.tag === facts.tag && other.type === facts.type;
  const others = candidates
    .filter((other) => other.visible && isNamesake(other))
    .flatMap((other) => elementOf(/** @type {{ node: number }} */ (other.handle)) ?? []);
  return others.filter((other) => !holds(other, element) && !holds(element, other));
}

/** @param {Element} element @param {'text' | 'table'} [read] */
export function evidenceOf(element, read) {
  forgetStructure();
  const factsOf = (/** @type {Element} */ each) => ({ ...describe(each), ...(read && reading(each, read)) });
  const rivals = rivalsOf(element, factsOf(element));
  const rows = rowFinder([element, ...rivals]);
  const titles = all('h1').map((title) => title.textContent?.trim());
  const seen = (/** @type {Element} */ each) => {
    const { role, tag, type, id, fieldName, href, names, form, formAction, submits, layer, frame, dialog } =
      factsOf(each);
    const section = headingOver(each);
    const shadowHosts = [];
    for (let root = each.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode())
      shadowHosts.unshift(root.host.localName);
    return {
      ...{ role, tag, type, id, fieldName, href, formAction, submits, frame, dialog, shadowHosts },
      names: ownNames(names),
      autocomplete: each.getAttribute('autocomplete') ?? '',
      form: form?.node,
      row: rows.cells(each),
      inRecord:
        recordOf(each) !== null &&
        !closest(each, (above) => above.matches('nav,[role=menu],[role=listbox],[role=tablist]')),
      section: section && !titles.includes(section) ? section : null,
      after: rivals.length ? controlBefore(each) : null,
      inOverlay: layer === 'overlay',
    };
  };
  return {
    node: handleOf(element).node,
    element: { ...seen(element), rivals: rivals.slice(0, MOST_RIVALS).map(seen) },
  };
}
