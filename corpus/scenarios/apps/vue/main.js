// Shows the screen that the root element names, in the variant that it names.

import 'element-plus/dist/index.css';
import { createApp, createSSRApp } from 'vue';

import Delivery from './delivery.js';
import Port from './port.js';
import Quote from './quote.js';
import Shipment from './shipment.js';
import Suppliers from './suppliers.js';

const root = document.getElementById('root');
const screen = { Delivery, Port, Quote, Shipment, Suppliers }[root.dataset.screen];
const create = root.hasChildNodes() ? createSSRApp : createApp;

create(screen).provide('variant', root.dataset.variant).mount(root);
