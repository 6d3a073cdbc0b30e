import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  { files: ['replay/browser/page/**'], languageOptions: { globals: globals.browser } },
  // These run in Node, and hand functions and modules to a browser.
  { files: ['corpus/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
