# Controls that need more than a click or a value.

- name: autocomplete-with-late-options
  task: autocomplete
  change: { routes: { GET /ports: { delayMs: 1100 } } }
  verdict: complete

- name: autocomplete-with-more-words-than-typed
  task: autocomplete
  setup: { routes: { GET /ports: { text: 'Tallinn Old Harbour,Gdansk Deepwater Terminal,Bergen Quay' } } }
  values: { query: [Tallinn, Gdansk], port: [Tallinn Old Harbour, Gdansk Deepwater Terminal] }
  demo: [{ type: input, value: $query }, click: 'li:text-is("$port")', click: button]
  verdict: complete

- name: autocomplete-listens-to-keys
  task: autocomplete
  setup: { edit: { .oninput: .onkeyup } }
  verdict: complete

- name: custom-select
  routes:
    GET /freight: |
      <h1>Freight</h1><span id="caption">Mode</span>
      <div role="combobox" tabindex="0" aria-labelledby="caption" aria-expanded="false" style="border: 1px solid; width: 200px">Choose</div>
      <button onclick="save('/api/freight', { mode: box.textContent }, 'Mode saved')">Apply</button>
      <script>
        const box = $('[role=combobox]');
        box.onpointerdown = () => {
          const list = document.body.appendChild(document.createElement('div'));
          list.role = 'listbox';
          list.innerHTML = ['Road', 'Rail', 'Sea'].map((mode, index) => `<div role="option" id="option-${index}">${mode}</div>`).join('');
          list.onclick = ({ target }) => { box.textContent = target.textContent; box.ariaExpanded = false; list.remove(); };
          box.ariaExpanded = true;
        };
      </script>
  demo: [click: '[role=combobox]', click: text=Rail, click: button]
  writes: [POST /api/freight mode=Rail]
  change: { edit: { "'Road', 'Rail', 'Sea'": "'Air', 'Road', 'Sea', 'Rail'" } }
  verdict: complete

- name: styled-radio-buttons
  routes:
    GET /packing: |
      <h1>Packing</h1><style>input { display: none } :checked + label { font-weight: bold }</style>
      <form method="post" action="/packing">
      <fieldset><legend>Gift wrap</legend><input type="radio" id="a" name="wrap" value="yes"><label for="a">Yes</label>
        <input type="radio" id="b" name="wrap" value="no" checked><label for="b">No</label></fieldset>
      <fieldset><legend>Insurance</legend><input type="radio" id="c" name="insure" value="yes"><label for="c">Yes</label>
        <input type="radio" id="d" name="insure" value="no" checked><label for="d">No</label></fieldset>
      <button>Confirm</button></form>
  demo: [click: '[for=c]', click: button]
  writes: [POST /packing wrap=no&insure=yes]
  change: { append: "<script>$('form').prepend($('fieldset + fieldset'))</script>" }
  verdict: complete

- name: hover-menu-by-css
  routes:
    GET /ledger: |
      <h1>Ledger</h1><style>li ul { display: none } li:hover > ul { display: block } nav { width: 300px }</style>
      <nav><ul><li><span>Tools</span><ul><li><span>Period</span><ul>
      <li><a href="#" onclick="save('/api/period/close', {}, 'Period closed'); return false">Close period</a></li>
      </ul></li></ul></li></ul></nav>
  demo: [hover: text=Tools, hover: text="Period", click: text=Close period]
  writes: [POST /api/period/close]
  verdict: complete

- name: hover-menu-by-script
  routes:
    GET /ledger: |
      <h1>Ledger</h1><div id="more" style="width: 200px"><button aria-haspopup="menu">More</button></div>
      <script>
        $('#more').onmouseenter = () => setTimeout(() => $('#more').insertAdjacentHTML('beforeend',
          `<div role="menu"><div role="menuitem" onclick="save('/api/recount', {}, 'Recounted')">Recount</div></div>`), 200);
        $('#more').onmouseleave = () => $('[role=menu]')?.remove();
      </script>
  demo: [hover: button, click: '[role=menuitem]']
  writes: [POST /api/recount]
  verdict: complete

- name: row-button-shown-on-hover
  task: archive
  setup: { append: '<style>tr:not(:hover) button { visibility: hidden }</style>' }
  demo: [hover: text=Basalt Works, click: 'tr:has-text("Basalt Works") button']
  change: { edit: { vendors.map: '[vendors[2], vendors[0], vendors[1]].map' } }
  verdict: complete

- name: masked-input
  routes:
    GET /meter: |
      <h1>Meter</h1><form method="post" action="/meter"><label>Serial <input name="serial" placeholder="____-____-__"></label> <button>Register</button></form>
      <script>$('input').oninput = ({ target }) => (target.value = target.value.replace(/\D/g, '').slice(0, 10).replace(/(\d{4})(?=\d)/g, '$1-'))</script>
  values: &serial { digits: ['4417902836', '7730158264'], shown: [4417-9028-36, 7730-1582-64] }
  demo: [{ type: input, value: $digits }, click: button]
  writes: [POST /meter serial=$shown]
  verdict: complete

# Older mask libraries build the value from key events and undo any other change.
- name: masked-input-built-from-keys
  routes:
    GET /meter: |
      <h1>Meter</h1><form method="post" action="/meter"><label>Serial <input name="serial"></label> <button>Register</button></form>
      <script>
        let digits = '';
        const draw = () => ($('input').value = digits.replace(/(\d{4})(?=\d)/g, '$1-'));
        $('input').oninput = draw;
        $('input').onkeydown = (event) => {
          if (!/^\d$/.test(event.key)) return;
          event.preventDefault();
          digits += event.key;
          draw();
        };
      </script>
  values: *serial
  demo: [{ type: input, value: $digits }, click: button]
  writes: [POST /meter serial=$shown]
  verdict: complete

- name: amount-formatted-on-blur
  routes:
    GET /budget: |
      <h1>Budget</h1><form method="post" action="/budget"><label>Amount
      <input name="amount" onblur="this.value = Number(this.value.replaceAll(',', '')).toLocaleString('en-US', { minimumFractionDigits: 2 })"></label>
      <button>Set budget</button></form>
  values: { amount: ['148250', '976400'], shown: ['148,250.00', '976,400.00'] }
  demo: [{ type: input, value: $amount }, click: button]
  writes: [POST /budget amount=$shown]
  verdict: complete

- name: date-input
  routes:
    GET /pickup: <h1>Pickup</h1><form method="post" action="/pickup"><label>Day <input type="date" name="day"></label> <button>Book</button></form>
  values: { day: ['2031-03-15', '2032-11-04'] }
  demo: [{ date: input, value: $day }, click: button]
  writes: [POST /pickup day=$day]
  verdict: complete

- name: tag-input
  routes:
    GET /article: |
      <h1>Article</h1><span id="tags"></span><input aria-label="Add a tag">
      <button onclick="save('/api/tags', { tags }, 'Tags saved')">Save tags</button>
      <script>
        const tags = [];
        $('input').onkeydown = ({ key, target }) => {
          if (key !== 'Enter') return;
          tags.push(target.value);
          $('#tags').textContent = tags.join(' · ');
          target.value = '';
        };
      </script>
  values: { first: [stoneware, pewter], second: [handmade, antique] }
  demo:
    - { type: input, value: $first }
    - { press: input, key: Enter }
    - { type: input, value: $second }
    - { press: input, key: Enter }
    - click: button
  writes: ['POST /api/tags tags=$first,$second']
  verdict: complete

# Like real editors, it keeps its own model and cancels the browser's edits.
- name: rich-text-editor
  routes:
    GET /news: |
      <h1>Announcement</h1>
      <div contenteditable role="textbox" aria-multiline="true" aria-label="Body" style="border: 1px solid"><p>Write here</p></div>
      <button onclick="save('/api/news', { body: model }, 'Published')">Publish</button>
      <script>
        let model = 'Write here';
        $('[contenteditable]').addEventListener('beforeinput', (event) => {
          event.preventDefault();
          model = (getSelection().isCollapsed ? model : '') + (event.data ?? '');
          const line = Object.assign(document.createElement('p'), { textContent: model, style: 'white-space: pre-wrap; min-height: 1em' });
          event.currentTarget.replaceChildren(line);
          getSelection().collapse(line, line.childNodes.length);
        });
      </script>
  values: &body { body: [The yard shuts at noon, New racks arrive soon] }
  demo: [{ type: '[contenteditable]', value: $body }, click: button]
  writes: [POST /api/news body=$body]
  verdict: complete

- name: rich-text-editor-in-a-frame
  routes:
    GET /news: |
      <h1>Announcement</h1><iframe title="Rich text area" srcdoc="<body contenteditable style='height: 200px'></body>"></iframe>
      <button onclick="save('/api/news', { body: frames[0].document.body.textContent }, 'Published')">Publish</button>
  values: *body
  demo: [{ type: body, frames: [iframe], value: $body }, click: button]
  writes: [POST /api/news body=$body]
  verdict: complete

- name: edit-in-place-on-double-click
  routes:
    GET /shelves: |
      <h1>Shelves</h1><ul><li><span>Top shelf</span></li><li><span>Low shelf</span></li></ul>
      <script>
        $('ul').ondblclick = ({ target }) => {
          const old = target.textContent;
          target.innerHTML = `<input aria-label="Shelf name" value="${old}">`;
          $('input').focus();
          $('input').onkeydown = ({ key, target: { value } }) => {
            if (key !== 'Enter') return;
            target.textContent = value;
            save('/api/shelves', { old, name: value }, 'Renamed');
          };
        };
      </script>
  values: { name: [Spice rack, Flour bins] }
  demo: [doubleClick: text=Low shelf, { type: input, value: $name }, { press: input, key: Enter }]
  writes: [POST /api/shelves old=Low shelf&name=$name]
  verdict: complete

- name: clickable-with-no-role
  routes:
    GET /plans: |
      <h1>Plans</h1><style>.css-1a2b { cursor: pointer; border: 1px solid; margin: 8px; padding: 8px; width: 200px }</style>
      <div class="css-1a2b"><span>Monthly</span></div><div class="css-1a2b"><span>Yearly</span></div>
      <script>
        document.addEventListener('click', ({ target }) => {
          const card = target.closest('.css-1a2b');
          if (card) save('/api/plan', { plan: card.textContent }, 'Plan chosen');
        });
      </script>
  demo: [click: text=Yearly]
  writes: [POST /api/plan plan=Yearly]
  change: { edit: { css-1a2b: css-9z8y, Monthly: Yearly, Yearly: Monthly } }
  verdict: complete

- name: icon-with-no-role-or-name
  task: archive
  setup:
    edit:
      '<button onclick="archive(this, ${id})">Archive</button>': >-
        <i class="icon icon-star" onclick="send('/api/vendors/${id}/star')"></i> <i class="icon icon-box" onclick="archive(this, ${id})"></i>
    append: "<style>.icon { cursor: pointer } .icon-star::before { content: '★' } .icon-box::before { content: '▣' }</style>"
  demo: [click: 'tr:has-text("Basalt Works") .icon-box']
  change: { edit: { vendors.map: '[vendors[1], vendors[0], vendors[2]].map' } }
  verdict: complete

- name: field-labelled-only-by-nearby-text
  task: company
  setup:
    edit:
      '<label for="input-1">Trading name</label> <input id="input-1"': <span>Trading name</span> <input
      '<label for="input-2">Warehouse</label> <input id="input-2"': <span>Warehouse</span> <input
  change: { append: "<script>$('#panel').prepend($('.warehouse').parentElement)</script>" }
  verdict: complete

- name: drag-to-reorder
  routes:
    GET /stops: |
      <h1>Stops</h1><ul><li draggable="true">Bakery</li><li draggable="true">Dairy</li><li draggable="true">Mill</li></ul>
      <script>
        let held;
        $('ul').ondragstart = ({ target }) => { held = target; };
        $('ul').ondragover = (event) => event.preventDefault();
        $('ul').ondrop = ({ target }) => {
          target.before(held);
          save('/api/stops', { moved: held.textContent, before: target.textContent }, 'Order saved');
        };
      </script>
  demo: &drag [{ drag: text=Mill, to: text=Bakery }]
  writes: &moved [POST /api/stops moved=Mill&before=Bakery]
  change: { edit: { <ul>: '<ul><li draggable="true">Cannery</li>' } }
  verdict: complete

# Like real libraries, it starts a drag only after the pointer has moved a few times.
- name: drag-to-reorder-by-pointer-events
  routes:
    GET /stops: |
      <h1>Stops</h1><ul style="user-select: none; cursor: grab; line-height: 40px"><li>Bakery</li><li>Dairy</li><li>Mill</li></ul>
      <script>
        let held, moves;
        $('ul').onpointerdown = ({ target }) => { held = target; moves = 0; };
        $('ul').onpointermove = () => { moves++; };
        $('ul').onpointerup = ({ target }) => {
          if (moves < 2 || target === held) return;
          target.before(held);
          save('/api/stops', { moved: held.textContent, before: target.textContent }, 'Order saved');
        };
      </script>
  demo: *drag
  writes: *moved
  change: { edit: { <li>Bakery: <li>Cannery</li><li>Bakery } }
  verdict: complete

- name: off-screen-row-under-sticky-bars
  task: archive
  change:
    edit: { vendors.map: '[0, 1].flatMap((half) => [...Array.from({ length: 60 }, (_, n) => [100 + half * 60 + n, `Outlet ${half}-${n}`, "today"]), vendors[half + 1]]).map' }
    append: '<style>h1 { position: sticky; top: 0; height: 120px; background: #fff }</style><div class="bar">122 vendors</div>'
  verdict: complete

- { name: virtualised-row, task: virtual, verdict: complete }

- name: virtualised-row-has-moved
  task: virtual
  change: { edit: { first = 100: first = 70 } }
  solution: [{ scroll: '#list', by: 2700 }, click: '[role=listitem]:has-text("Pallet 164") button']
  verdict: complete

- name: virtualised-row-is-gone
  task: virtual
  change: { edit: { first = 100: first = 500 } }
  verdict: stop

- name: hash-routes
  routes: &hash
    GET /console: |
      <nav><a href="#/sales">Sales</a> <a href="#/returns">Returns</a></nav><div id="view"></div>
      <script>
        function draw() {
          const desk = location.hash.slice(2) || 'sales';
          $('#view').innerHTML = `<h1>Settings for ${desk}</h1><label>Prefix <input></label>
            <button onclick="save('/api/${desk}', { prefix: $('input').value }, 'Prefix saved')">Save</button>`;
        }
        onhashchange = () => setTimeout(draw, 0);
        draw();
      </script>
  values: &prefix { prefix: [RTN-ALPHA, RTN-OMEGA] }
  demo: &returns [click: text=Returns, see: text=for returns, { type: input, value: $prefix }, click: button]
  writes: [POST /api/returns prefix=$prefix]
  change: { edit: { 'draw, 0': 'draw, 900' } }
  verdict: complete

- name: hash-route-bounces-back
  routes: *hash
  values: *prefix
  demo: *returns
  writes: [POST /api/returns prefix=$prefix]
  change: { edit: { 'setTimeout(draw, 0)': "{ history.replaceState(null, '', '#/sales'); draw(); }" } }
  verdict: stop

- name: nested-frames-across-origins
  routes: &frames
    GET /checkout: '<h1>Checkout</h1><iframe title="Payment" src="@other@/payment" style="height: 480px"></iframe>'
    GET /payment: <h2>Payment</h2><iframe title="Voucher" src="/voucher"></iframe>
    GET /voucher: <form method="post" action="/voucher"><label>Voucher <input name="voucher"></label> <button>Redeem</button></form>
    POST /voucher: <h2>Voucher redeemed</h2>
  values: &voucher { voucher: [SPRING-KILN, AUTUMN-LOOM] }
  demo: &redeem
    - { type: input, frames: ['[title=Payment]', iframe], value: $voucher }
    - { click: button, frames: ['[title=Payment]', iframe] }
  writes: [POST /voucher voucher=$voucher]
  change:
    routes: { GET /chat: <p>Ask us anything</p>, GET /voucher: { delayMs: 700 } }
    edit: { <h1>Checkout</h1>: '<h1>Checkout</h1><iframe title="Chat" src="@other@/chat" style="height: 80px"></iframe>' }
  verdict: complete

- name: write-fails-inside-a-frame
  routes: *frames
  values: *voucher
  demo: *redeem
  writes: [POST /voucher voucher=$voucher]
  change: { routes: { POST /voucher: { html: <h2>Try again later</h2>, status: 500 } } }
  verdict: unconfirmed

- name: twin-frames-swap-places
  routes:
    GET /desks: <h1>Desks</h1><iframe title="Sales" src="/desks/sales"></iframe><iframe title="Returns" src="/desks/returns"></iframe>
    GET /desks/sales: <form method="post" action="/desks/sales"><label>Prefix <input name="prefix"></label> <button>Save</button></form>
    GET /desks/returns: <form method="post" action="/desks/returns"><label>Prefix <input name="prefix"></label> <button>Save</button></form>
  values: *prefix
  demo: [{ type: input, frames: ['[title=Returns]'], value: $prefix }, { click: button, frames: ['[title=Returns]'] }]
  writes: [POST /desks/returns prefix=$prefix]
  change:
    edit: { '"Sales" src="/desks/sales"': '"Returns" src="/desks/returns"', '"Returns" src="/desks/returns"': '"Sales" src="/desks/sales"' }
  verdict: complete

- name: nested-shadow-roots
  routes:
    GET /bins: |
      <h1>Bins</h1><bin-editor></bin-editor>
      <script>
        const define = (tag, markup) => customElements.define(tag, class extends HTMLElement {
          connectedCallback() { this.attachShadow({ mode: 'open' }).innerHTML = markup(this); }
        });
        define('ui-field', (host) => `<label for="input">${host.getAttribute('label')}</label> <input id="input">`);
        define('ui-button', () => '<button><slot></slot></button>');
        define('bin-editor', () => '<ui-field label="Aisle"></ui-field> <ui-field label="Contents"></ui-field> <ui-button>Store</ui-button>');
        const { shadowRoot } = $('bin-editor');
        const valueOf = (label) => shadowRoot.querySelector(`[label=${label}]`).shadowRoot.querySelector('input').value;
        shadowRoot.querySelector('ui-button').onclick = () => save('/api/bins', { aisle: valueOf('Aisle'), contents: valueOf('Contents') }, 'Stored');
      </script>
  values: { aisle: [Far left, Mezzanine], contents: [Brass hinges, Cork tiles] }
  demo:
    - { type: '[label=Aisle] input', value: $aisle }
    - { type: '[label=Contents] input', value: $contents }
    - click: ui-button button
  writes: [POST /api/bins aisle=$aisle&contents=$contents]
  change: { edit: { '"Aisle"': '"Contents"', '"Contents"': '"Aisle"' } }
  verdict: complete

- name: link-opens-a-new-tab
  task: record
  setup: { edit: { '<a href': '<a target="_blank" href' } }
  demo:
    - { click: 'tr:has-text("Ridge Store") a', opens: popup }
    - { type: input, tab: 1, value: $gate }
    - { click: button, tab: 1 }
  verdict: complete

- name: popup-answers-and-closes
  routes:
    GET /link: |
      <h1>Carrier account</h1><button onclick="window.open('@other@/authorise', 'auth', 'width=500,height=400')">Connect</button>
      <button id="finish" hidden onclick="save('/api/link', { account }, 'Account linked')">Finish</button>
      <script>let account; onmessage = ({ data }) => { account = data; $('#finish').hidden = false; }</script>
    GET /authorise: |
      <h1>Authorise</h1><label>Account <input></label>
      <button onclick="opener.postMessage($('input').value, '*'); window.close()">Allow</button>
  values: { account: [heron-supply, marlin-goods] }
  demo:
    - { click: text=Connect, opens: popup }
    - { type: input, tab: 1, value: $account }
    - { click: button, tab: 1, closes: true }
    - click: '#finish'
  writes: [POST /api/link account=$account]
  change: { routes: { GET /authorise: { delayMs: 700 } } }
  verdict: complete

- name: upload
  routes:
    GET /import: |
      <h1>Import</h1><form method="post" action="/import" enctype="multipart/form-data">
      <label>Price list <input type="file" name="list"></label> <button>Import</button></form>
  values: &file { file: [spring-prices.csv, autumn-prices.csv] }
  demo: [{ upload: input, value: $file }, click: button]
  writes: &uploaded ['POST /import list=$file:Contents of $file']
  verdict: complete

- name: upload-through-a-hidden-input
  routes:
    GET /import: |
      <h1>Import</h1><form hidden><input type="file" name="list"></form><button onclick="$('input').click()">Attach a file</button>
      <script>
        $('input').onchange = async () => {
          await fetch('/import', { method: 'POST', body: new FormData($('form')) });
          say(`Uploaded ${$('input').files[0].name}`);
        };
      </script>
  values: *file
  demo: [{ upload: button, value: $file }]
  writes: *uploaded
  verdict: complete

- name: download-by-link
  routes:
    GET /exports: <h1>Exports</h1><a href="/exports/stock.csv">Stock as CSV</a>
    GET /exports/stock.csv: &csv { text: "item,count\nkettle,4\n", headers: { content-disposition: attachment; filename=stock.csv } }
  demo: [{ click: a, opens: download }]
  writes: []
  views: [/exports/stock.csv]
  verdict: complete

- name: download-by-submit
  routes: &export
    GET /exports: <h1>Exports</h1><form method="post" action="/exports"><button>Export stock</button></form>
    POST /exports: *csv
  demo: [{ click: button, opens: download }]
  writes: [POST /exports]
  change: { routes: { POST /exports: { delayMs: 800 } } }
  verdict: complete

- name: download-does-not-come
  routes: *export
  demo: [{ click: button, opens: download }]
  writes: [POST /exports]
  change: { routes: { POST /exports: <h1>Exports</h1><p>The export could not be made.</p> } }
  solution: [click: button]
  verdict: unconfirmed

- { name: native-confirm, task: confirm, verdict: complete }

- name: native-confirm-dismissed
  routes:
    GET /invoice: |
      <h1>Invoice</h1><button onclick="save('/api/invoice', { notify: confirm('Also notify the customer?') }, 'Invoice issued')">Issue</button>
  demo: [{ click: button, dialog: dismiss }]
  writes: [POST /api/invoice notify=false]
  verdict: complete

- name: native-prompt
  routes:
    GET /folders: |
      <h1>Folders</h1><button onclick="const name = prompt('Name of the folder?'); name && save('/api/folders', { name }, 'Folder made')">New folder</button>
  values: { name: [Customs forms, Freight bills] }
  demo: [{ click: button, dialog: accept, value: $name }]
  writes: [POST /api/folders name=$name]
  verdict: complete

- name: native-alert-reports-a-failure
  routes:
    GET /sync: |
      <h1>Stock</h1><button onclick="send('/api/sync').then((r) => r.text()).then(alert)">Sync</button>
    POST /api/sync: { text: Stock is in sync. }
  demo: [{ click: button, dialog: accept }]
  writes: [POST /api/sync]
  change: { routes: { POST /api/sync: { text: The warehouse did not answer. } } }
  verdict: unconfirmed
