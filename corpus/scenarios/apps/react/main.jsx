// Shows the screen that the root element names, in the variant that it names.

import { createRoot, hydrateRoot } from 'react-dom/client';

import { Crates } from './crates.jsx';
import { Port } from './port.jsx';
import { Quote } from './quote.jsx';
import { Shipment } from './shipment.jsx';
import { Suppliers } from './suppliers.jsx';

const root = document.getElementById('root');
const Screen = { Crates, Port, Quote, Shipment, Suppliers }[root.dataset.screen];
const screen = <Screen variant={root.dataset.variant} />;

if (root.hasChildNodes()) hydrateRoot(root, screen);
else createRoot(root).render(screen);
