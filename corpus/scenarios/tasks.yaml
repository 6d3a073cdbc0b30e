# Pages and demonstrations that several scenarios share. docs/scenarios.md describes the format.

# A form that posts and redirects.
order:
  routes:
    GET /orders/new: |
      <nav><a href="/orders">Orders</a> <a href="/help">Help</a></nav>
      <h1>New order</h1>
      <form method="post" action="/orders">
      <p><label for="f-101">Item</label> <input id="f-101" name="item"></p>
      <p><label for="f-102">Reference</label> <input id="f-102" name="reference"></p>
      <p><label for="f-103">Depot</label> <select id="f-103" name="depot">
        <option value="north">North</option><option value="east">East</option><option value="south">South</option>
      </select></p>
      <p><label><input type="checkbox" name="express"> Express delivery</label></p>
      <button>Place order</button>
      </form>
    POST /orders: { redirect: '/orders/placed?item={{item}}' }
    GET /orders/placed: <h1>Order placed</h1><p>We will send {{item}}.</p>
  values: { item: [Copper kettle, Linen apron], reference: [PO-KX4471, PO-ZT9083] }
  demo:
    - { type: '[name=item]:visible', value: $item }
    - { type: '[name=reference]:visible', value: $reference }
    - { select: 'select:visible', option: South }
    - click: '[name=express]:visible'
    - click: ':text("Place order"):visible'
  writes: [POST /orders item=$item&reference=$reference&depot=south&express=on]

# A form with no field names that saves with a fetch and stays on the page.
company:
  routes:
    GET /company: |
      <h1>Company details</h1>
      <div id="panel">
      <p><label for="input-1">Trading name</label> <input id="input-1" class="trading"></p>
      <p><label for="input-2">Warehouse</label> <input id="input-2" class="warehouse"></p>
      <button onclick="submit()">Save</button>
      </div>
      <script>
        const fields = () => ({ trading: $('.trading').value, warehouse: $('.warehouse').value });
        function submit() { save('/api/company', fields(), 'Changes saved'); }
      </script>
    POST /api/company: { text: '{"ok":true}' }
  values: { trading: [Heron Supply, Marlin Goods], warehouse: [Quayside Shed, Upland Barn] }
  demo:
    - { type: .trading, value: $trading }
    - { type: .warehouse, value: $warehouse }
    - click: '#panel >> text=Save'
  writes: [POST /api/company trading=$trading&warehouse=$warehouse]

# The same button in every row of a table.
archive:
  routes:
    GET /vendors: |
      <h1>Vendors</h1>
      <table><thead><tr><th>Vendor</th><th>Last order</th><th></th></tr></thead><tbody></tbody></table>
      <script>
        const vendors = [[71, 'Amber Mills', '3 days ago'], [72, 'Basalt Works', '5 days ago'], [73, 'Cobalt Foundry', '9 days ago']];
        const button = (id) => `<button onclick="archive(this, ${id})">Archive</button>`;
        $('tbody').innerHTML = vendors.map(([id, name, last]) => `<tr><td>${name}</td><td>${last}</td><td>${button(id)}</td></tr>`).join('');
        async function archive(control, id) {
          if (await save(`/api/vendors/${id}/archive`, {}, 'Vendor archived')) control.closest('tr, li').remove();
        }
      </script>
  demo:
    - click: ':is(tr, li):has(:text-is("Basalt Works")) button'
  writes: [POST /api/vendors/72/archive]

# A link in a row leads to that record's page.
record:
  routes:
    GET /depots: |
      <h1>Depots</h1>
      <table>
      <tr><td>Harbour Yard</td><td><a href="/depots/5101/edit">Edit</a></td></tr>
      <tr><td>Ridge Store</td><td><a href="/depots/5102/edit">Edit</a></td></tr>
      </table>
    GET /depots/5101/edit: |
      <h1>Edit depot</h1><h2>Harbour Yard</h2>
      <form method="post" action="/depots/5101"><label>Gate <input name="gate" value="Main"></label> <button>Update</button></form>
    GET /depots/5102/edit: |
      <h1>Edit depot</h1><h2>Ridge Store</h2>
      <form method="post" action="/depots/5102"><label>Gate <input name="gate" value="Main"></label> <button>Update</button></form>
    POST /depots/5102: { redirect: /depots/updated }
    GET /depots/updated: <h1>Depot updated</h1>
  values: { gate: [Lantern Gate, Willow Gate] }
  demo:
    - click: 'tr:has-text("Ridge Store") >> text=Edit'
    - { type: '[name=gate]', value: $gate }
    - click: text=Update
  writes: [POST /depots/5102 gate=$gate]

# Two forms with the same fields and the same button.
addresses:
  routes:
    GET /addresses: |
      <h1>Addresses</h1>
      <section class="billing"><h2>Billing</h2>
      <form method="post" action="/addresses/billing"><label>Street <input name="street"></label> <button>Save</button></form></section>
      <section class="shipping"><h2>Shipping</h2>
      <form method="post" action="/addresses/shipping"><label>Street <input name="street"></label> <button>Save</button></form></section>
  values: { street: [Foundry Lane, Cannery Road] }
  demo:
    - { type: .shipping input, value: $street }
    - click: .shipping button
  writes: [POST /addresses/shipping street=$street]

# Two pages that differ only in their heading.
wizard:
  routes:
    GET /parcel/sender: |
      <h1>Sender</h1>
      <form method="post" action="/parcel/sender"><label>Company <input name="company"></label> <button>Next</button></form>
    POST /parcel/sender: { redirect: /parcel/recipient }
    GET /parcel/recipient: |
      <h1>Recipient</h1>
      <form method="post" action="/parcel/recipient"><label>Company <input name="company"></label> <button>Next</button></form>
    POST /parcel/recipient: { redirect: /parcel/booked }
    GET /parcel/booked: <h1>Parcel booked</h1>
  values: { sender: [Heron Supply, Marlin Goods], recipient: [Otter Tools, Falcon Paper] }
  demo:
    - { type: input, value: $sender }
    - click: button
    - see: h1:text("Recipient")
    - { type: input, value: $recipient }
    - click: button
  writes: [POST /parcel/sender company=$sender, POST /parcel/recipient company=$recipient]

# The typed value comes back as a result, which leads to its own page.
search:
  routes:
    GET /shop: |
      <h1>Shop</h1>
      <form action="/shop/results" role="search"><input type="search" name="q" aria-label="Search"></form>
    GET /shop/results: |
      <h1>Results for {{q}}</h1><ul></ul>
      <script>
        const goods = [[8801, 'Samovar'], [8802, 'Colander lid'], [8803, 'Colander']];
        const query = new URLSearchParams(location.search).get('q');
        $('ul').innerHTML = goods.filter(([, name]) => name.includes(query))
          .map(([id, name]) => `<li><a href="/shop/goods/${id}">${name}</a></li>`).join('');
      </script>
    GET /shop/goods/8801: <h1>Samovar</h1><form method="post" action="/shop/basket/8801"><button>Add to basket</button></form>
    GET /shop/goods/8802: <h1>Colander lid</h1><form method="post" action="/shop/basket/8802"><button>Add to basket</button></form>
    GET /shop/goods/8803: <h1>Colander</h1><form method="post" action="/shop/basket/8803"><button>Add to basket</button></form>
  values: { query: [Samovar, Colander], id: ['8801', '8803'] }
  demo:
    - { type: input, value: $query }
    - { press: input, key: Enter }
    - click: a:text-is("$query")
    - click: button
  writes: [POST /shop/basket/$id]

# Suggestions arrive after a pause in the typing and a request. Only choosing one sets the port.
autocomplete:
  routes:
    GET /route: |
      <h1>Route</h1>
      <label>Port <input role="combobox" aria-controls="ports" aria-expanded="false" autocomplete="off"></label>
      <button onclick="save('/api/route', { port }, 'Route saved')">Save route</button>
      <ul id="ports" role="listbox"></ul>
      <script>
        let port = '', debounce;
        $('input').oninput = () => {
          port = '';
          clearTimeout(debounce);
          debounce = setTimeout(async () => {
            const all = (await (await fetch('/ports?q=' + encodeURIComponent($('input').value))).text()).split(',');
            $('ul').innerHTML = all.filter((name) => name.includes($('input').value)).map((name) => `<li role="option">${name}</li>`).join('');
            $('input').ariaExpanded = true;
          }, 150);
        };
        $('ul').onmousedown = ({ target }) => {
          port = $('input').value = target.textContent;
          $('ul').innerHTML = '';
          $('input').ariaExpanded = false;
        };
      </script>
    GET /ports: { text: 'Tallinn,Gdansk North,Gdansk,Bergen', delayMs: 100 }
  values: { port: [Tallinn, Gdansk] }
  demo:
    - { type: input, value: $port }
    - click: li:text-is("$port")
    - click: button
  writes: [POST /api/route port=$port]

# A native confirmation.
confirm:
  routes:
    GET /drafts: |
      <h1>Spring price list</h1>
      <button onclick="confirm('Delete this draft?') && save('/api/drafts/delete', {}, 'Draft deleted')">Delete</button>
  demo:
    - { click: button, dialog: accept }
  writes: [POST /api/drafts/delete]

# A list that keeps only the rows in view, and reuses their elements.
virtual:
  routes:
    GET /pallets: |
      <h1>Pallets</h1>
      <div id="list" role="list" aria-label="Pallets" style="height: 300px; overflow: auto; position: relative">
      <div style="height: 9000px"></div></div>
      <script>
        const first = 100;
        const rows = Array.from({ length: 11 }, () => $('#list').appendChild(document.createElement('div')));
        for (const row of rows) {
          row.role = 'listitem';
          row.innerHTML = '<span></span> <button>Release</button>';
        }
        function draw() {
          rows.forEach((row, offset) => {
            const index = Math.min(289, Math.floor($('#list').scrollTop / 30)) + offset;
            row.style = `position: absolute; top: ${index * 30}px`;
            row.firstChild.textContent = `Pallet ${first + index}`;
            row.lastChild.onclick = () => save(`/api/pallets/${first + index}/release`, {}, 'Pallet released');
          });
        }
        $('#list').onscroll = draw;
        draw();
      </script>
  demo:
    - { scroll: '#list', by: 1800 }
    - click: '[role=listitem]:has-text("Pallet 164") button'
  writes: [POST /api/pallets/164/release]

# A form behind a consent dialog.
consent:
  routes:
    GET /samples: |
      <h1>Request a sample</h1>
      <form method="post" action="/samples"><label>Fabric <input name="fabric"></label> <button>Send request</button></form>
      <div id="consent" class="veil"><div role="dialog" aria-modal="true" aria-label="Cookies"><p>We use cookies.</p>
      <button onclick="$('#consent').remove()">Accept</button></div></div>
  values: { fabric: [Herringbone, Seersucker] }
  demo:
    - click: '#consent button'
    - { type: '[name=fabric]', value: $fabric }
    - click: text=Send request
  writes: [POST /samples fabric=$fabric]
