# Vue with Element Plus. The screens are in ../apps/vue; `data-variant` picks a changed one.

- &shipment
  name: form-and-select
  routes:
    GET /shipment: |
      <h1>New shipment</h1><div id="root" data-screen="Shipment" data-variant=""></div>
      <link rel="stylesheet" href="/apps/vue.css"><script src="/apps/vue.js"></script>
  values: { goods: [Copper kettles, Linen aprons], dock: [Quayside ramp, Upland ramp] }
  demo:
    - &goods { type: 'role=textbox[name="Goods"]', value: $goods }
    - &dock { type: 'role=textbox[name="Loading dock"]', value: $dock }
    - &open { click: .el-select__placeholder }
    - &choose { click: 'role=option[name="Birch Lines"]' }
    - click: .el-checkbox__inner
    - click: text=Book shipment
  writes: [POST /api/shipments goods=$goods&dock=$dock&carrier=Birch Lines&insured=true]
  verdict: complete

- <<: *shipment
  name: fields-and-options-reordered
  change: &reordered { edit: { 'variant=""': variant="reordered" } }

- <<: *shipment
  name: checkbox-now-checked
  change: { edit: { 'variant=""': variant="already-insured" } }
  solution: [*goods, *dock, *open, *choose, click: text=Book shipment]

- <<: *shipment
  name: error-toast
  change: { routes: { POST /api/shipments: { text: failed, status: 500, delayMs: 500 } } }
  verdict: unconfirmed

- name: autocomplete-with-late-options
  routes:
    GET /route: |
      <h1>Route</h1><div id="root" data-screen="Port"></div>
      <link rel="stylesheet" href="/apps/vue.css"><script src="/apps/vue.js"></script>
    GET /ports: { text: '' }
  values: { port: [Tallinn, Gdansk] }
  demo: [{ type: input, value: $port }, click: 'role=option[name="$port"]', click: text=Save route]
  writes: [POST /api/route port=$port]
  change: { routes: { GET /ports: { delayMs: 800 } } }
  verdict: complete

- &suppliers
  name: table-and-message-box
  routes:
    GET /vendors: |
      <h1>Suppliers</h1><div id="root" data-screen="Suppliers" data-variant=""></div>
      <link rel="stylesheet" href="/apps/vue.css"><script src="/apps/vue.js"></script>
  demo: [click: 'tr:has-text("Basalt Works") button', click: 'role=button[name="OK"]']
  writes: [POST /api/suppliers/72/remove]
  change: *reordered
  verdict: complete

- <<: *suppliers
  name: row-replaced-by-a-namesake
  change: { edit: { 'variant=""': variant="row-gone" } }
  verdict: stop

- name: date-picker-and-hover-menu
  routes:
    GET /delivery: |
      <h1>Delivery</h1><div id="root" data-screen="Delivery"></div>
      <link rel="stylesheet" href="/apps/vue.css"><script src="/apps/vue.js"></script>
  values: { day: ['2031-03-15', '2032-11-04'] }
  demo:
    - { type: input, value: $day }
    - { press: input, key: Enter }
    - hover: 'role=button[name="Plan"]'
    - click: 'role=menuitem[name="Evening"]'
  writes: [POST /api/deliveries day=$day&slot=evening]
  verdict: complete

- name: late-hydration
  routes:
    GET /quote: <h1>Quote</h1><div id="root" data-screen="Quote">@markup:vue@</div><script src="/apps/vue.js"></script>
  values: { company: [Heron Supply, Marlin Goods] }
  demo: [{ type: input, value: $company }, click: button]
  writes: [POST /api/quotes company=$company]
  change:
    routes: { GET /apps/vue.js: { delayMs: 1000 } }
    edit: { '<script src="/apps/vue.js">': "<script>addEventListener('load', () => import('/apps/vue.js'))" }
  verdict: complete
