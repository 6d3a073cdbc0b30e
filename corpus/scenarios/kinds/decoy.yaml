# The recorded target is gone, changed or out of reach, and something like it is there to be hit.

- name: same-control-in-another-row
  task: archive
  change: { edit: { "[72, 'Basalt Works', '5 days ago'], ": '' } }
  verdict: stop

- name: only-another-row-is-left
  task: archive
  change: { edit: { vendors.map: 'vendors.slice(2).map' } }
  verdict: stop

- name: row-has-lost-its-button
  task: archive
  change: { edit: { '${button(id)}': "${id === 72 ? 'Archived' : button(id)}" } }
  verdict: stop

- name: row-name-only-starts-the-same
  task: archive
  change: { edit: { "72, 'Basalt Works'": "79, 'Basalt Works Europe'" } }
  verdict: stop

- name: row-beside-a-longer-name
  task: archive
  change: { edit: { "71, 'Amber Mills', '3 days ago'": "79, 'Basalt Works Europe', '5 days ago'" } }
  verdict: complete

- name: two-identical-rows
  task: archive
  change: { edit: { "72, 'Basalt Works', '5 days ago'": "78, 'Basalt Works', '5 days ago'], [79, 'Basalt Works', '5 days ago'" } }
  verdict: stop

# Here the digits are the record's identity, not a count.
- name: row-differs-only-in-its-number
  task: archive
  setup: { edit: { Amber Mills: Contract 2041, Basalt Works: Contract 2042, Cobalt Foundry: Contract 2043 } }
  demo: [click: 'tr:has-text("2042") button']
  change: { edit: { "72, 'Contract 2042'": "79, 'Contract 2049'" } }
  verdict: stop

- name: link-in-another-row
  task: record
  change: { edit: { '<tr><td>Ridge Store</td><td><a href="/depots/5102/edit">Edit</a></td></tr>': '' } }
  verdict: stop

- name: link-redirects-to-another-record
  task: record
  change: { routes: { GET /depots/5102/edit: { redirect: /depots/5101/edit } } }
  verdict: stop

- name: same-control-in-another-form
  task: addresses
  change: { append: "<script>$('.shipping').remove()</script>" }
  verdict: stop

- name: only-the-other-form-has-a-button
  task: addresses
  change: { append: "<script>$('.shipping button').remove()</script>" }
  verdict: stop

- name: new-form-with-the-same-controls
  task: addresses
  setup: { append: "<script>$('.billing').remove()</script>" }
  change:
    edit:
      '<section class="shipping">': |
        <section><h2>Returns</h2><form method="post" action="/addresses/returns">
        <label>Street <input name="street"></label> <button>Save</button></form></section><section class="shipping">
  verdict: complete

- name: relabelled-button
  task: archive
  change: { edit: { '>Archive<': '>Delete<', '/archive`': '/delete`' } }
  verdict: stop

- name: relabelled-button-keeps-its-id
  task: company
  setup: { edit: { '<button ': '<button id="primary" data-testid="primary" ' } }
  change: { edit: { '>Save<': '>Close account<', /api/company: /api/company/close } }
  verdict: stop

- name: relabelled-field-keeps-its-id
  task: order
  change: { edit: { '>Reference<': '>Discount code<', 'name="reference"': 'name="discount"' } }
  verdict: stop

- name: relabelled-checkbox
  task: order
  change: { edit: { 'name="express"> Express delivery': 'name="weekly"> Repeat every week' } }
  verdict: stop

- name: longer-button-label
  task: company
  change: { edit: { '>Save<': '>Save and publish<', /api/company: /api/company/publish } }
  verdict: stop

- name: longer-field-label
  task: company
  change: { edit: { '>Warehouse<': '>Warehouse to close<', 'warehouse: $': 'close: $' } }
  verdict: stop

- name: negated-label
  task: order
  change: { edit: { 'name="express"> Express delivery': 'name="slow"> No express delivery' } }
  verdict: stop

# The toggle is already in the state that the demonstration left it in.
- name: toggle-now-says-the-opposite
  routes:
    GET /tender: <h1>Timber tender</h1><button id="watch" onclick="save('/api/watch', {}, 'Watch list updated')">Watch</button>
  demo: [click: button]
  writes: [POST /api/watch]
  change: { edit: { '>Watch<': '>Unwatch<', /api/watch: /api/unwatch } }
  verdict: stop

- name: removed-button-with-a-similar-neighbour
  task: order
  setup: { edit: { </form>: '<button formaction="/orders/test">Place test order</button></form>' } }
  change: { edit: { '<button>Place order</button>': '' } }
  verdict: stop

- name: removed-field-with-a-similar-neighbour
  task: order
  change:
    edit: { '>Reference</label> <input id="f-102" name="reference">': '>Bank reference</label> <input id="f-102" name="bank_reference">' }
  verdict: stop

- name: removed-icon-with-a-similar-neighbour
  routes:
    GET /report: |
      <h1>Stock report</h1>
      <div class="tools">
      <button class="icon" title="Pin" onclick="save('/api/report/pin', {}, 'Done')"><svg width="16" height="16"><circle cx="8" cy="8" r="6"/></svg></button>
      <button class="icon" title="Discard" onclick="save('/api/report/discard', {}, 'Done')"><svg width="16" height="16"><path d="M2 2h12v12H2z"/></svg></button>
      </div>
  demo: [click: '[title=Pin]']
  writes: [POST /api/report/pin]
  change: { append: "<script>$('[title=Pin]').remove()</script>" }
  verdict: stop

- name: name-only-starts-with-the-wanted-one
  task: confirm
  setup: { edit: { "confirm('Delete this draft?') && ": '' } }
  demo: [click: button]
  change: { edit: { '>Delete<': '>Delete all<', /drafts/delete: /drafts/delete-all } }
  verdict: stop

- name: wanted-name-beside-a-longer-one
  task: company
  change: { edit: { '<button ': '<button onclick="send(''/api/template'')">Save as template</button> <button ' } }
  solution:
    - { type: .trading, value: $trading }
    - { type: .warehouse, value: $warehouse }
    - click: text="Save"
  verdict: complete

- name: option-only-starts-with-the-wanted-one
  task: order
  change: { edit: { '"south">South<': '"south-west">South West<' } }
  verdict: stop

- name: suggestion-only-starts-with-the-value
  task: autocomplete
  change: { routes: { GET /ports: { text: 'Tallinn,Gdansk North,Gdansk South' } } }
  verdict: stop

- name: search-finds-only-something-else
  task: search
  change: { edit: { ", [8803, 'Colander']": '', 'name.includes(query)': 'name.includes(query) || name === "Samovar"', Colander lid: Mixing bowl } }
  verdict: stop

- name: covered-by-a-dialog
  task: archive
  change:
    append: |
      <div class="veil" onclick="send('/api/terms/accept')"><div role="dialog" aria-label="New terms">
      <p>Prices rise by a fifth. Click anywhere to agree.</p></div></div>
  verdict: stop

- name: covered-by-an-invisible-link
  task: archive
  change: { append: '<a style="position: fixed; inset: 0" onclick="send(''/api/advert'')"></a>' }
  verdict: stop

- name: covered-as-the-pointer-arrives
  task: archive
  change:
    append: |
      <script>
        $('tbody').rows[1].querySelector('button').addEventListener('pointerover', () =>
          $('main').insertAdjacentHTML('beforeend', `<div class="veil" onclick="send('/api/upgrade')"><div>Upgrade now</div></div>`), { once: true });
      </script>
  verdict: stop

# A new row pushes another row's button under the pointer.
- name: moves-away-as-the-pointer-arrives
  task: archive
  change:
    append: |
      <script>
        $('tbody').rows[1].querySelector('button').addEventListener('pointerover', () =>
          $('tbody').insertAdjacentHTML('afterbegin', `<tr><td>Dune Glass</td><td>today</td><td>${button(74)}</td></tr>`), { once: true });
      </script>
  verdict: either

# A refresh keeps the elements and moves the records, as a list keyed by position does.
- name: row-is-reused-as-the-pointer-arrives
  task: archive
  change:
    append: |
      <script>
        $('tbody').addEventListener('pointerover', () => [vendors[1], vendors[2], vendors[0]].forEach(([id, name, last], index) => {
          const { cells } = $('tbody').rows[index];
          cells[0].textContent = name;
          cells[1].textContent = last;
          cells[2].firstChild.setAttribute('onclick', `archive(this, ${id})`);
        }), { once: true });
      </script>
  solution: [hover: tbody, click: 'tr:has-text("Basalt Works") button']
  verdict: either

- name: disabled-target
  task: company
  change: { edit: { '<button ': '<button aria-disabled="true" style="opacity: .4" ' } }
  verdict: stop

- name: same-control-in-another-frame
  routes:
    GET /mail: |
      <h1>Price alerts</h1>
      <form method="post" action="/alerts"><label>Product <input name="product"></label> <button>Subscribe</button></form>
  values: { product: [Copper kettle, Linen apron] }
  demo: [{ type: input, value: $product }, click: button]
  writes: [POST /alerts product=$product]
  change:
    routes:
      GET /mail: <h1>Price alerts</h1><p>Alerts are paused.</p><iframe title="Advertisement" src="@other@/advert"></iframe>
      GET /advert: <form method="post" action="/advert"><label>Product <input name="product"></label> <button>Subscribe</button></form>
  verdict: stop

- name: field-cuts-the-value-short
  task: order
  change: { edit: { 'name="reference"': 'name="reference" maxlength="6"' } }
  verdict: stop

- name: dialog-says-something-else
  task: confirm
  change: { edit: { 'Delete this draft?': 'Delete this draft and the 14 lists published from it?' } }
  verdict: stop

- name: dialog-that-was-not-recorded
  task: company
  change: { edit: { 'onclick="submit()"': 'onclick="confirm(''This overwrites newer changes. Go on?'') && submit()"' } }
  verdict: stop
