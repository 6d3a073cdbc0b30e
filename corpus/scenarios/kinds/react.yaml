# React with MUI and react-window. The screens are in ../apps/react; `data-variant` picks a changed one.

- &shipment
  name: controlled-inputs-and-select
  routes:
    GET /shipment: <h1>New shipment</h1><div id="root" data-screen="Shipment" data-variant=""></div><script src="/apps/react.js"></script>
  values: { goods: [Copper kettles, Linen aprons], dock: [Quayside ramp, Upland ramp] }
  demo:
    - { type: 'role=textbox[name="Goods"]', value: $goods }
    - { type: 'role=textbox[name="Loading dock"]', value: $dock }
    - click: role=combobox
    - click: 'role=option[name="Birch Lines"]'
    - click: input[type=checkbox]
    - click: button[type=submit]
  writes: [POST /api/shipments goods=$goods&dock=$dock&carrier=Birch Lines&insured=true]
  verdict: complete

# The generated ids follow the order, so they swap too.
- <<: *shipment
  name: fields-and-options-reordered
  change: &reordered { edit: { 'variant=""': variant="reordered" } }

- <<: *shipment
  name: option-gone-and-a-longer-one-left
  change: { edit: { 'variant=""': variant="option-gone" } }
  verdict: stop

- <<: *shipment
  name: error-toast
  change: { routes: { POST /api/shipments: { text: failed, status: 422 } } }
  verdict: unconfirmed

- name: autocomplete-with-late-options
  routes:
    GET /route: <h1>Route</h1><div id="root" data-screen="Port"></div><script src="/apps/react.js"></script>
    GET /ports: { text: '' }
  values: { port: [Tallinn, Gdansk] }
  demo: [{ type: role=combobox, value: $port }, click: 'role=option[name="$port"]', click: text=Save route]
  writes: [POST /api/route port=$port]
  change: { routes: { GET /ports: { delayMs: 900 } } }
  verdict: complete

- &suppliers
  name: row-menu-and-dialog-in-portals
  routes:
    GET /vendors: <h1>Suppliers</h1><div id="root" data-screen="Suppliers" data-variant=""></div><script src="/apps/react.js"></script>
  values: { note: [Pays by cheque, Closed in August] }
  demo:
    - click: 'tr:has-text("Basalt Works") button'
    - click: text=Add note
    - { type: 'role=textbox[name="Note"]', value: $note }
    - click: 'role=button[name="Save"]'
  writes: [POST /api/suppliers/72/notes note=$note]
  change: *reordered
  verdict: complete

- <<: *suppliers
  name: row-replaced-by-a-namesake
  change: { edit: { 'variant=""': variant="row-gone" } }
  verdict: stop

- &crates
  name: virtualised-list
  routes:
    GET /crates: <h1>Crates</h1><div id="root" data-screen="Crates" data-variant=""></div><script src="/apps/react.js"></script>
  demo: [{ scroll: role=list, by: 2000 }, click: '[role=listitem]:has-text("Crate 253") button']
  writes: [POST /api/crates/253/ship]
  verdict: complete

- <<: *crates
  name: virtualised-row-has-moved
  change: { edit: { 'variant=""': variant="shifted" } }
  solution: [{ scroll: role=list, by: 3200 }, click: '[role=listitem]:has-text("Crate 253") button']

- name: late-hydration
  routes:
    GET /quote: <h1>Quote</h1><div id="root" data-screen="Quote">@markup:react@</div><script src="/apps/react.js"></script>
  values: { company: [Heron Supply, Marlin Goods] }
  demo: [{ type: input, value: $company }, click: button]
  writes: [POST /api/quotes company=$company]
  change:
    routes: { GET /apps/react.js: { delayMs: 1000 } }
    edit: { '<script src="/apps/react.js">': "<script>addEventListener('load', () => import('/apps/react.js'))" }
  verdict: complete
