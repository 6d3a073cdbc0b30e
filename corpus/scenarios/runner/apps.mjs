// Bundles the React and Vue applications into target/.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

import { build } from 'esbuild';

import { TARGET } from '../../bench/paths.mjs';

/**
 * @typedef {object} Apps
 * @property {Record<string, string>} bundles Scripts and styles by file name.
 * @property {Record<string, string>} markup What a server would render, by framework.
 */

/** @returns {Promise<Apps>} */
export async function buildApps() {
  const outdir = join(TARGET, 'scenario-apps');
  /** @type {import('esbuild').BuildOptions} */
  const shared = {
    absWorkingDir: join(import.meta.dirname, '../apps'),
    outdir,
    bundle: true,
    minify: true,
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
  };
  await Promise.all([
    build({
      ...shared,
      entryPoints: { react: 'react/main.jsx', vue: 'vue/main.js' },
      // The build that compiles templates in the browser, which saves a bundler plugin.
      alias: { vue: 'vue/dist/vue.esm-bundler.js' },
    }),
    build({ ...shared, entryPoints: ['server.jsx'], platform: 'node', outExtension: { '.js': '.cjs' } }),
  ]);
  const files = ['react.js', 'vue.js', 'vue.css'];
  return {
    bundles: Object.fromEntries(files.map((file) => [file, readFileSync(join(outdir, file), 'utf8')])),
    markup: await createRequire(import.meta.url)(join(outdir, 'server.cjs')).renderMarkup(),
  };
}
