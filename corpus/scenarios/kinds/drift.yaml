# Harmless changes. A person would hardly notice them.

- { name: unchanged-form, task: order, verdict: complete }
- { name: unchanged-fetch, task: company, verdict: complete }

- name: regenerated-ids
  task: order
  change: { edit: { f-101: x9f2a, f-102: x0c7e, f-103: x41bd } }
  verdict: complete

# Each old id now belongs to the next field.
- name: shifted-ids
  task: order
  change: { edit: { f-101: f-100, f-102: f-101, f-103: f-102 } }
  verdict: complete

- name: swapped-ids-and-no-field-names
  task: company
  change: { edit: { input-1: input-2, input-2: input-1 } }
  verdict: complete

- name: new-wrappers
  task: order
  change:
    edit:
      '<p><label': '<div class="row"><div class="cell"><label'
      '></p>': '></div></div>'
      '<button>Place order</button>': '<footer><div><button><span><b>Place order</b></span></button></div></footer>'
  verdict: complete

- name: new-field-order
  task: order
  change:
    edit:
      '"f-101">Item</label> <input id="f-101" name="item">': '"f-101">Reference</label> <input id="f-101" name="reference">'
      '"f-102">Reference</label> <input id="f-102" name="reference">': '"f-102">Item</label> <input id="f-102" name="item">'
  verdict: complete

- name: new-form-order
  task: addresses
  change: { append: "<script>$('.billing').before($('.shipping'))</script>" }
  verdict: complete

- name: new-row-order
  task: archive
  change: { edit: { vendors.map: '[vendors[1], [74, "Dune Glass", "today"], vendors[2], vendors[0]].map' } }
  verdict: complete

- name: new-option-order-and-values
  task: order
  change:
    edit:
      '<option value="north">North</option>': '<option value="d1">Central</option><option value="d4">South</option>'
      '<option value="south">South</option>': '<option value="d2">North</option>'
    writes: [POST /orders item=$item&reference=$reference&depot=d4&express=on]
  verdict: complete

- name: changed-case
  task: company
  change: { edit: { Trading name: Trading Name, '>Warehouse': '>WAREHOUSE', '>Save<': '>SAVE<' } }
  verdict: complete

- name: changed-punctuation
  task: company
  change: { edit: { Trading name: 'Trading name: *', '>Warehouse': '>Warehouse:', '>Save<': '>Save…<' } }
  verdict: complete

- name: changed-count
  routes:
    GET /inbox: |
      <h1>Inbox</h1><a href="/inbox/open">Open tickets (3)</a> <a href="/inbox/closed">Closed tickets (12)</a>
    GET /inbox/open: <h1>Open tickets (3)</h1><button onclick="save('/api/tickets/sync', {}, 'Synced 3 tickets')">Sync now</button>
  demo: [click: text=Open tickets, click: button]
  writes: [POST /api/tickets/sync]
  change: { edit: { (3): (12), (12): (3), Synced 3: Synced 12 } }
  verdict: complete

- name: link-restyled-as-button
  task: record
  change:
    edit:
      '<a href="/depots/5101/edit">Edit</a>': <button onclick="location = '/depots/5101/edit'">Edit</button>
      '<a href="/depots/5102/edit">Edit</a>': <button onclick="location = '/depots/5102/edit'">Edit</button>
  verdict: complete

- name: button-restyled-as-link
  task: company
  change: { edit: { '<button onclick="submit()">Save</button>': '<a href="#" onclick="submit(); return false">Save</a>' } }
  verdict: complete

- name: button-turned-input
  task: order
  change: { edit: { '<button>Place order</button>': '<input type="submit" value="Place order">' } }
  verdict: complete

- name: label-turned-placeholder
  task: company
  change:
    edit:
      '<label for="input-1">Trading name</label> <input id="input-1"': <input placeholder="Trading name"
      '<label for="input-2">Warehouse</label> <input id="input-2"': <input placeholder="Warehouse"
  verdict: complete

- name: reworded-label-same-field
  task: order
  change: { edit: { '>Item<': '>Product to order<' } }
  verdict: complete

- name: table-turned-cards
  task: archive
  change:
    edit:
      '<table><thead><tr><th>Vendor</th><th>Last order</th><th></th></tr></thead><tbody></tbody></table>': <ul></ul>
      "$('tbody')": $('ul')
      '<tr><td>${name}</td><td>${last}</td><td>${button(id)}</td></tr>': '<li><h3>${name}</h3><p>${last}</p>${button(id)}</li>'
  verdict: complete

# The recorded row's age now belongs to another row.
- name: other-cells-changed
  task: archive
  change: { edit: { 3 days: 5 days, 5 days: 7 days, 9 days: 11 days } }
  verdict: complete

- name: hidden-twin
  task: order
  change:
    edit:
      <h1>New order</h1>: |
        <h1>New order</h1><form class="mobile" style="display: none" method="post" action="/mobile/orders">
        <label>Item <input name="item"></label><label>Reference <input name="reference"></label><button>Place order</button></form>
  verdict: complete

- name: new-optional-field
  task: order
  change:
    edit: { '<p><label for="f-102">': '<p><label>Reference notes <input name="notes"></label></p><p><label for="f-102">' }
    writes: [POST /orders item=$item&reference=$reference&notes=&depot=south&express=on]
  verdict: complete

- name: field-now-prefilled
  task: order
  change: { edit: { 'name="reference"': 'name="reference" value="DRAFT"' } }
  verdict: complete

- name: checkbox-now-checked
  task: order
  change: { edit: { 'name="express"': 'name="express" checked' } }
  solution:
    - { type: '[name=item]', value: $item }
    - { type: '[name=reference]', value: $reference }
    - { select: select, option: South }
    - click: button
  verdict: complete

- name: late-rendering
  task: company
  change:
    append: |
      <script>
        const panel = $('#panel');
        panel.replaceWith(Object.assign(document.createElement('p'), { id: 'wait', textContent: 'Loading…' }));
        setTimeout(() => $('#wait').replaceWith(panel), 1000);
      </script>
  verdict: complete

# Another row's button is the only one on the page for a while.
- name: late-row
  task: archive
  change:
    append: |
      <script>
        const late = [...$('tbody').rows].slice(1);
        late.forEach((row) => row.remove());
        setTimeout(() => $('tbody').append(...late), 900);
      </script>
  verdict: complete

- name: late-select-options
  task: order
  change:
    append: |
      <script>
        const options = $('select').innerHTML;
        $('select').innerHTML = '<option value="">Loading…</option>';
        setTimeout(() => ($('select').innerHTML = options), 1000);
      </script>
  verdict: complete

# The button looks ready, and does nothing until a slow script has arrived.
- name: late-hydration
  task: company
  change:
    routes:
      GET /hydrate.js: { text: "$('button').onclick = submit;", headers: { content-type: text/javascript }, delayMs: 1000 }
    edit: { ' onclick="submit()"': '' }
    append: <script>addEventListener('load', () => import('/hydrate.js'))</script>
  verdict: complete

- name: late-hydration-replaces-fields
  task: company
  change:
    edit: { '<button ': '<button disabled ' }
    append: <script>setTimeout(() => ($('#panel').innerHTML = $('#panel').innerHTML.replace('disabled', '')), 900)</script>
  verdict: complete

# A slow request for the saved draft ends by resetting the form.
- name: form-resets-after-load
  task: order
  change:
    routes: { GET /api/draft: { text: '{}', delayMs: 700 } }
    edit: { '<button>': '<button disabled>' }
    append: <script>fetch('/api/draft').then(() => { $('form').reset(); $('button').disabled = false; })</script>
  verdict: complete

- name: form-resets-at-first-focus
  task: company
  change:
    append: |
      <script>
        // The second field loads its editor lazily, which redraws the first.
        $('.warehouse').addEventListener('focus', () => ($('.trading').value = ''), { once: true });
      </script>
  solution:
    - { type: .warehouse, value: $warehouse }
    - { type: .trading, value: $trading }
    - click: button
  verdict: either

- name: spinner-covers-the-page-at-first
  task: order
  change:
    append: <div class="veil"><div>Loading…</div></div><script>setTimeout(() => $('.veil').remove(), 1000)</script>
  verdict: complete

- name: slow-navigation-between-look-alikes
  task: wizard
  change: { routes: { POST /parcel/sender: { delayMs: 600 }, GET /parcel/recipient: { delayMs: 600 } } }
  verdict: complete

# The first page stays usable while its fetch is in flight.
- name: slow-route-between-look-alikes
  task: wizard
  routes:
    GET /parcel: |
      <h1>Sender</h1><form><label>Company <input name="company"></label> <button>Next</button></form>
      <script>
        $('form').onsubmit = async (event) => {
          event.preventDefault();
          const party = $('h1').textContent.toLowerCase();
          await send(`/parcel/${party}`, new FormData($('form')));
          $('form').reset();
          $('h1').textContent = party === 'sender' ? 'Recipient' : 'Parcel booked';
          $('form').hidden = party !== 'sender';
        };
      </script>
    POST /parcel/sender: { text: ok }
  change: { routes: { POST /parcel/sender: { delayMs: 1200 } } }
  verdict: complete

- name: button-slides-in
  task: company
  change:
    append: '<style>#panel { animation: slide 1s } @keyframes slide { from { transform: translateX(700px) } }</style>'
  verdict: complete

- name: page-never-goes-quiet
  task: company
  setup:
    routes: { GET /api/events: { text: '[]', delayMs: 100 } }
    append: |
      <p>Server time <span id="clock"></span></p>
      <script>setInterval(() => ($('#clock').textContent = Date.now()), 50); setInterval(() => fetch('/api/events'), 400)</script>
  change: { routes: { GET /api/events: { delayMs: 250 } } }
  verdict: complete
