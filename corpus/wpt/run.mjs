// Scores the in-page role and name computation against cases from the Web Platform Tests.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { chromium } from 'playwright-core';

import { findBrowser, ROOT } from '../bench/paths.mjs';

const USAGE = 'usage: node corpus/wpt/run.mjs CASES.jsonl [--verbose] [--browser PATH]';
const LEAST_SHARE = 0.97;
const ORIGIN = 'http://wpt.test';
const PROPERTIES = /** @type {const} */ (['name', 'role']);

/**
 * @typedef {object} Fixture One line of the file.
 * @property {string} file
 * @property {string} html The body.
 * @property {string} selector
 * @property {{ index: number, title: string, name?: string, role?: string }[]} cases `index` is among the matches.
 *
 * @typedef {{ property: string, title: string, expected: string, actual: string | undefined }} Check
 */

/**
 * Runs in the page.
 * @param {Fixture & { modules: string[] }} fixture
 */
async function compute({ html, selector, cases, modules }) {
  const [{ accessibleName }, { roleOf }, { forgetStructure }] = await Promise.all(modules.map((url) => import(url)));
  document.body.innerHTML = html;
  forgetStructure();
  const elements = document.querySelectorAll(selector);
  return cases.map(
    ({ index }) => elements[index] && { name: accessibleName(elements[index]), role: roleOf(elements[index]) },
  );
}

/** @param {Fixture[]} fixtures @param {string} executablePath */
async function checkAll(fixtures, executablePath) {
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage();
    // Every request ends here, since the cases refer to images and style sheets on other hosts.
    await page.route('**', (route) => {
      const { origin, pathname } = new URL(route.request().url());
      if (origin !== ORIGIN) return route.abort();
      if (pathname === '/') return route.fulfill({ contentType: 'text/html', body: '<!doctype html>' });
      return pathname.startsWith('/page/')
        ? route.fulfill({ path: join(ROOT, 'replay/browser', pathname) })
        : route.abort();
    });
    await page.goto(ORIGIN);
    const modules = ['accname', 'roles', 'dom'].map((name) => `${ORIGIN}/page/${name}.js`);

    /** @type {Check[]} */
    const checks = [];
    for (const fixture of fixtures) {
      const computed = await page.evaluate(compute, { ...fixture, modules });
      for (const [index, each] of fixture.cases.entries()) {
        for (const property of PROPERTIES) {
          const [expected, actual] = [each[property], computed[index]?.[property]];
          if (expected !== undefined)
            checks.push({ property, title: `${fixture.file}: ${each.title}`, expected, actual });
        }
      }
    }
    return checks;
  } finally {
    await browser.close();
  }
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { verbose: { type: 'boolean' }, browser: { type: 'string' } },
});
if (positionals.length !== 1) {
  console.error(USAGE);
  process.exit(2);
}

const lines = readFileSync(positionals[0], 'utf8').split('\n').filter(Boolean);
const checks = await checkAll(
  lines.map((line) => JSON.parse(line)),
  findBrowser(options.browser),
);
for (const property of PROPERTIES) {
  const own = checks.filter((check) => check.property === property);
  const failures = own.filter(({ expected, actual }) => actual !== expected);
  const passed = own.length - failures.length;
  const share = passed / Math.max(own.length, 1);
  console.log(`${property}s: ${passed} of ${own.length} (${(100 * share).toFixed(1)}%)`);
  for (const { title, expected, actual } of options.verbose ? failures : []) {
    console.log(`  ${title}\n    expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`);
  }
  if (share < LEAST_SHARE) process.exitCode = 1;
}
