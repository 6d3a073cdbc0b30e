// The markup that a server would send for the pages that hydrate.

import { renderToString as renderReact } from 'react-dom/server';
import { createSSRApp } from 'vue';
import { renderToString as renderVue } from 'vue/server-renderer';

import { Quote } from './react/quote.jsx';
import VueQuote from './vue/quote.js';

export async function renderMarkup() {
  return { react: renderReact(<Quote />), vue: await renderVue(createSSRApp(VueQuote)) };
}
