// Each workload, described once. Every tool's script and the expected effect are derived from this.

/**
 * @typedef {{ role: 'textbox', label: string, field: string, value: string }} Fill
 * @typedef {{ role: 'combobox', label: string, field: string, value: string, options: string[] }} Choose
 * @typedef {{ role: 'checkbox', label: string, field: string, value: 'on' }} Check
 * @typedef {Fill | Choose | Check} Input `field` is both the control's name and its id.
 *
 * @typedef {object} Submit
 * @property {'button'} role
 * @property {string} label
 * @property {string} posts The path that receives the fields set since the previous submit.
 * @property {string} shows The heading that appears as a result.
 * @property {string} [loads] The path of the page that loads as a result, if one does.
 *
 * @typedef {Input | Submit} Step
 *
 * @typedef {object} Workload
 * @property {string} name
 * @property {string} path The start page.
 * @property {string} heading The heading that the first transition replaces.
 * @property {Step[]} steps
 */

/** @type {(label: string, value: string) => Fill} */
const fill = (label, value) => ({ role: 'textbox', label, field: label.toLowerCase().replaceAll(' ', '_'), value });

/** @type {(label: string, posts: string, shows: string, loads?: string) => Submit} */
const submit = (label, posts, shows, loads) => ({ role: 'button', label, posts, shows, loads });

/** Five steps on a page of many elements. @type {(name: string) => Workload} */
const ledger = (name) => ({
  name,
  path: `/bench/${name}`,
  heading: 'Stock ledger',
  steps: [
    fill('Consignor', 'Blue Heron Pottery'),
    fill('Docket', 'DK-7730'),
    { role: 'combobox', label: 'Movement', field: 'movement', value: 'Outward', options: ['Inward', 'Outward'] },
    { role: 'checkbox', label: 'Counted twice', field: 'counted', value: 'on' },
    submit('Book the entry', `/bench/${name}`, 'Entry booked', `/bench/${name}/done`),
  ],
});

/** @type {Workload[]} */
export const WORKLOADS = [
  {
    name: 'form',
    path: '/bench/form',
    heading: 'Open a trade account',
    steps: [
      fill('Company', 'Marrow Point Catering'),
      fill('Trading name', 'The Tin Spoon'),
      fill('Registry code', 'RC-20417'),
      fill('Tax code', 'TX-88310'),
      fill('Website', 'tinspoon.example'),
      fill('Building', 'Old Ropery'),
      fill('Street', 'Capstan Row'),
      fill('District', 'Lower Sluice'),
      fill('Town', 'Eastwhistle'),
      fill('Postcode', 'EW4 9ZZ'),
      fill('Loading bay', 'Rear gate'),
      fill('Opening hours', 'Dawn until noon'),
      fill('Bank', 'Barnacle Mutual'),
      fill('Cost centre', 'Kitchens'),
      fill('Remarks', 'Ring twice'),
      { role: 'combobox', label: 'Sector', field: 'sector', value: 'Hotel', options: ['Bakery', 'Canteen', 'Hotel'] },
      {
        role: 'combobox',
        label: 'Payment terms',
        field: 'terms',
        value: 'Monthly',
        options: ['Prepaid', 'Monthly', 'Quarterly'],
      },
      { role: 'checkbox', label: 'Accepts pallets', field: 'pallets', value: 'on' },
      { role: 'checkbox', label: 'Wants the price list', field: 'price_list', value: 'on' },
      submit('Send application', '/bench/form', 'Application received', '/bench/form/done'),
    ],
  },
  {
    name: 'pages',
    path: '/bench/pages/sender',
    heading: 'Who is sending',
    steps: [
      fill('Sender', 'Blue Heron Pottery'),
      submit('Choose the cargo', '/bench/pages/sender', 'What is inside', '/bench/pages/cargo'),
      fill('Cargo', 'Glazed jugs'),
      submit('Choose the route', '/bench/pages/cargo', 'Where it goes', '/bench/pages/destination'),
      fill('Destination', 'Eastwhistle'),
      submit('Choose the carrier', '/bench/pages/destination', 'Who takes it', '/bench/pages/carrier'),
      fill('Carrier', 'Slow Barge Lines'),
      submit('Add a reference', '/bench/pages/carrier', 'How to trace it', '/bench/pages/reference'),
      fill('Reference', 'JUG-5521'),
      submit('Book the shipment', '/bench/pages/reference', 'Shipment booked', '/bench/pages/done'),
    ],
  },
  {
    name: 'spa',
    path: '/bench/spa',
    heading: 'Pick a site',
    steps: [
      fill('Warehouse', 'North Quay'),
      submit('Open the site', '/bench/spa/warehouse', 'Walk the floor'),
      fill('Aisle', 'Seventh'),
      submit('List the racks', '/bench/spa/aisle', 'Look up and down'),
      fill('Shelf', 'Topmost'),
      submit('List the goods', '/bench/spa/shelf', 'Name the goods'),
      fill('Article', 'Wire whisk'),
      submit('Start counting', '/bench/spa/article', 'Inspect the boxes'),
      fill('Condition', 'Slightly dusty'),
      submit('Save the finding', '/bench/spa/condition', 'Sign it off'),
      fill('Team', 'Night shift'),
      submit('Close the count', '/bench/spa/team', 'Count closed'),
    ],
  },
  ledger('large'),
  ledger('huge'),
];

/**
 * The steps, grouped by the form that they fill in and send.
 * @param {Workload} workload
 * @returns {{ inputs: Input[], button: Submit }[]}
 */
export function forms({ steps }) {
  const found = [];
  let inputs = [];
  for (const step of steps) {
    if (step.role === 'button') {
      found.push({ inputs, button: step });
      inputs = [];
    } else {
      inputs.push(step);
    }
  }
  return found;
}

/**
 * The heading that confirms the whole workload.
 * @param {Workload} workload
 */
export function finalHeading(workload) {
  return forms(workload).slice(-1)[0].button.shows;
}

/**
 * Everything that the server must receive from one run, in order.
 * @param {Workload} workload
 */
export function expectedWrites(workload) {
  return forms(workload).map(({ inputs, button }) => ({
    method: 'POST',
    path: button.posts,
    body: new URLSearchParams(inputs.map(({ field, value }) => [field, value])).toString(),
  }));
}
