// What a conversation may read of the page. Nothing here changes it, or gives what a field holds.
import { all, clean, isShown, queryAll, forgetStructure } from './dom.js';
import { reading } from './reading.js';
import { HEADINGS } from './surroundings.js';

const MOST_MATCHES = 200;
const USUAL_STYLES = ['display', 'position', 'color', 'background-color', 'font', 'margin', 'padding', 'border'];

/** @param {Element} element */
const shownText = (element) => (element instanceof HTMLElement ? element.innerText : (element.textContent ?? ''));

/** The text of a component's own markup is not part of its host's. */
const pageText = () =>
  [
    document.body ?? document.documentElement,
    ...queryAll('*').flatMap((host) => [...(host.shadowRoot?.children ?? [])]),
  ]
    .filter((element) => element.checkVisibility())
    .map(shownText)
    .join('\n');

/** @type {Record<string, (argument: any) => string>} */
const readers = {
  text: () => `${document.title}\n${location.href}\n\n${pageText()}`,
  address: () => `${location.href} "${document.title}"`,
  selection: () => getSelection()?.toString() ?? '',
  source: () => document.documentElement.outerHTML,
  tables: () =>
    all('table,[role=table],[role=grid]')
      .filter(isShown)
      .map((table) =>
        reading(table, 'table')
          .table.map((cells) => JSON.stringify(cells))
          .join('\n'),
      )
      .join('\n\n'),
  links: () =>
    /** @type {HTMLAnchorElement[]} */ (queryAll('a[href]'))
      .filter(isShown)
      .map((link) => `${clean(shownText(link))} ${link.href}`)
      .join('\n'),
  headings: () =>
    queryAll(HEADINGS)
      .filter(isShown)
      .map((heading) => `${heading.localName} ${clean(shownText(heading))}`)
      .join('\n'),
  matching: (/** @type {string} */ selector) => queryAll(selector).slice(0, MOST_MATCHES).map(shownText).join('\n'),
  styles(/** @type {{ selector: string, properties: string[] | null }} */ { selector, properties }) {
    const element = queryAll(selector)[0];
    if (!element) return '';
    const [style, { x, y, width, height }] = [getComputedStyle(element), element.getBoundingClientRect()];
    const lines = (properties ?? USUAL_STYLES).map((name) => `${name}: ${style.getPropertyValue(name)}`);
    return [`${element.localName}, ${width} by ${height} at ${x}, ${y}`, ...lines].join('\n');
  },
  /** A parsed document runs no script and loads nothing. */
  textOfMarkup(/** @type {string} */ markup) {
    const parsed = new DOMParser().parseFromString(markup.replace(/<(br|p|div|li|tr|h\d)\b/gi, '\n$&'), 'text/html');
    parsed.querySelectorAll('script,style,template,svg').forEach((part) => part.remove());
    return (parsed.documentElement.textContent ?? '').replace(/\s*\n\s*/g, '\n').trim();
  },
};

Object.assign(Reflect.get(globalThis, 'wbc'), {
  /** @param {string} reader @param {unknown} argument */
  inspect(reader, argument) {
    forgetStructure();
    return readers[reader](argument);
  },
});
