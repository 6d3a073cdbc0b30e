// A site that needs a sign-in, keeps what it is sent and fails on demand, with the workflows that work it.

import { createServer } from 'node:http';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

/** @typedef {'unavailable' | 'errorBeforeStoring' | 'errorAfterStoring' | 'hangUp' | 'noAnswer'} Fault */
/** @typedef {'one-page' | 'two-pages' | 'fetch'} Flow */

const SESSION = 'session=soak';
/** The path of each flow's pages. Each has one form, which posts to its own path. @type {Record<Flow, string[]>} */
export const PAGES = { 'one-page': ['/order'], 'two-pages': ['/customer', '/invoice'], fetch: ['/note'] };

/** @param {string} path */
function form(path) {
  const script = `<script>document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const answer = await fetch('${path}', { method: 'POST', body: new URLSearchParams(new FormData(event.target)) });
    if (answer.ok) document.body.innerHTML = '<h1>Saved</h1>';
  }</script>`;
  const fields = '<label>Code <input name=code></label><button>Save</button>';
  return `<form method=post>${fields}</form>${path === '/note' ? script : ''}`;
}

export class Shop {
  /** How often each `path code` has arrived, and how often it was stored. */
  received = /** @type {Map<string, number>} */ (new Map());
  stored = /** @type {Map<string, number>} */ (new Map());
  /** @type {(method: string) => Fault | undefined} */
  fault = () => undefined;
  origin = '';
  server = createServer((request, response) => void this.answer(request, response).catch(() => response.destroy()));

  static async start() {
    const shop = new Shop();
    await once(shop.server.listen(0, '127.0.0.1').unref(), 'listening');
    shop.origin = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (shop.server.address()).port}`;
    return shop;
  }

  /** @param {import('node:http').IncomingMessage} request @param {import('node:http').ServerResponse} response */
  async answer(request, response) {
    const send = (/** @type {number} */ status, body = '') =>
      response.writeHead(status, { 'content-type': 'text/html' }).end(body);
    const path = request.url ?? '';
    const pages = Object.values(PAGES).find((paths) => paths.includes(path));
    if (request.headers.cookie !== SESSION) return send(403);
    if (!pages) return send(200, '<h1>Saved</h1>');
    if (request.method === 'GET') return this.fault('GET') ? send(503) : send(200, form(path));

    const write = `${path} ${new URLSearchParams(await text(request)).get('code')}`;
    const fault = this.fault('POST');
    this.received.set(write, (this.received.get(write) ?? 0) + 1);
    if (fault !== 'errorBeforeStoring') this.stored.set(write, (this.stored.get(write) ?? 0) + 1);
    if (fault === 'hangUp') return response.destroy();
    if (fault) return fault === 'noAnswer' ? undefined : send(500);
    response.setHeader('location', pages[pages.indexOf(path) + 1] ?? '/saved');
    return send(path === '/note' ? 200 : 303);
  }

  /** A fill and a click for each page, so page n is written by step 2n + 1. @param {Flow} flow */
  workflow(flow) {
    const scope = (/** @type {string} */ pathFamily) => ({ origin: this.origin, pathFamily });
    const steps = PAGES[flow].flatMap((path, index, { length }) => [
      { tool: 'set_field', args: { text: { $workflowParam: 'code' } }, target: { name: 'Code' }, scope: scope(path) },
      {
        tool: 'click_ax',
        args: {},
        target: { role: 'button', name: 'Save' },
        scope: scope(path),
        expected: index + 1 < length ? { kind: 'url_changed' } : { headings: ['Saved'] },
      },
    ]);
    const start = scope(PAGES[flow][0]);
    return { schema: 'webbrain-workflow/1+wbc', name: flow, start, parameters: [{ id: 'code' }], steps };
  }

  storageState() {
    const [name, value] = SESSION.split('=');
    return { cookies: [{ name, value, domain: '127.0.0.1', path: '/' }], origins: [] };
  }
}
