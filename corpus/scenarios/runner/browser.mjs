// A new Chromium with a debugging port and a blank tab, and Playwright's handle on that tab.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { chromium } from 'playwright-core';

import { Child } from './children.mjs';

// The sandbox needs privileges that containers lack, and these pages are the corpus's own.
const FLAGS = ['--headless', '--no-sandbox', '--disable-gpu', '--no-first-run', '--disable-background-networking'];
// The language fixes the order of a date input's parts. The headless shell isolates sites only when told to.
const CONDITIONS = ['--window-size=1280,720', '--lang=en-US', '--site-per-process'];

/**
 * @template T
 * @param {string} executable
 * @param {(endpoint: string) => Promise<T>} use
 */
export async function withBrowser(executable, use) {
  const profile = mkdtempSync(join(tmpdir(), 'wbc-profile-'));
  const args = [...FLAGS, ...CONDITIONS, '--remote-debugging-port=0', `--user-data-dir=${profile}`, 'about:blank'];
  const browser = new Child(executable, args);
  try {
    const [, host] = await browser.line('stderr', /^DevTools listening on ws:\/\/([^/]+)/);
    return await use(`http://${host}`);
  } finally {
    browser.kill();
    await browser.ended;
    rmSync(profile, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** @param {string} endpoint */
export async function firstTab(endpoint) {
  // Told that the browser is local, Playwright has Chromium attach uploads itself, so their events are trusted.
  const [context] = (await chromium.connectOverCDP(endpoint, { isLocal: true })).contexts();
  return context.pages()[0] ?? context.waitForEvent('page');
}

/**
 * @template T
 * @param {string} executable
 * @param {string} url
 * @param {(page: import('playwright-core').Page) => Promise<T>} use
 */
export function withPage(executable, url, use) {
  return withBrowser(executable, async (endpoint) => {
    const page = await firstTab(endpoint);
    await page.goto(url);
    return use(page);
  });
}
