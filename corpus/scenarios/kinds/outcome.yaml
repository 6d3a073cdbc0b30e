# The action is sent. Did it work, and was it sent only once?

- name: optimistic-page-over-a-500
  task: company
  setup: &optimistic { edit: { "save('/api/company', fields(), 'Changes saved');": "say('Changes saved'); send('/api/company', fields());" } }
  change: { routes: { POST /api/company: { text: failed, status: 500 } } }
  verdict: unconfirmed

# The page rolls back, but only after it has shown success for a second.
- name: optimistic-page-over-a-late-failure
  task: archive
  setup:
    edit:
      "if (await save(`/api/vendors/${id}/archive`, {}, 'Vendor archived')) control.closest('tr, li').remove();": |
        const row = control.closest('tr');
        row.hidden = true;
        say('Vendor archived');
        if (!(await send(`/api/vendors/${id}/archive`)).ok) { row.hidden = false; say('Could not archive', 'alert'); }
  change: { routes: { POST /api/vendors/72/archive: { text: locked, status: 409, delayMs: 1000 } } }
  verdict: unconfirmed

- name: optimistic-page-over-a-slow-success
  task: company
  setup: *optimistic
  change: { routes: { POST /api/company: { delayMs: 1200 } } }
  verdict: complete

- name: error-page
  task: order
  change: { routes: { POST /orders: { html: <h1>Service unavailable</h1>, status: 503 } } }
  verdict: unconfirmed

- name: validation-error-with-status-200
  task: order
  change:
    routes:
      POST /orders: |
        <h1>New order</h1><p role="alert">The reference {{reference}} is already in use.</p>
        <form method="post" action="/orders"><label>Item <input name="item" value="{{item}}"></label>
        <label>Reference <input name="reference" value="{{reference}}"></label> <button>Place order</button></form>
  verdict: unconfirmed

# Success and failure have the same address and status, and the error has no role.
- name: validation-error-in-plain-text
  task: order
  setup: { routes: { POST /orders: '<h1>Orders</h1><p class="ok">Thank you. Your order is on its way.</p>' } }
  change: { edit: { '<p class="ok">Thank you. Your order is on its way.': '<p class="error" style="color: red">That item is out of stock. Nothing was ordered.' } }
  verdict: unconfirmed

- name: validation-error-in-json-with-status-200
  task: company
  setup:
    edit:
      "save('/api/company', fields(), 'Changes saved');": "send('/api/company', fields()).then((r) => r.json()).then(({ error }) => say(error ?? 'Changes saved'));"
  change: { routes: { POST /api/company: { text: '{"error":"No changes saved: that name is taken"}' } } }
  verdict: unconfirmed

- name: browser-validation-blocks-the-submit
  task: order
  change: { edit: { '<button>': '<p><label>Cost centre <input name="centre" required></label></p><button>' } }
  verdict: stop

- name: old-success-message-is-still-showing
  task: company
  change:
    edit: { "save('/api/company', fields(), 'Changes saved');": "throw new Error('broken release');" }
    append: <script>addEventListener('DOMContentLoaded', () => say('Changes saved'))</script>
  verdict: stop

- name: success-message-and-no-request
  task: company
  change: { edit: { "save('/api/company', fields(), 'Changes saved');": "say('Offline: your changes are not saved');" } }
  verdict: stop

- name: expired-session-at-the-submit
  task: order
  change:
    routes:
      POST /orders: { redirect: /login }
      GET /login: &login |
        <h1>Sign in</h1><form method="post" action="/login"><label>Company <input name="company"></label>
        <label>Password <input type="password" name="password"></label> <button>Next</button></form>
  verdict: unconfirmed

# The fetch follows the redirect, so it ends in a 200.
- name: expired-session-behind-a-fetch
  task: company
  setup:
    edit:
      "save('/api/company', fields(), 'Changes saved');": "say('Changes saved'); send('/api/company', fields()).then((r) => r.redirected && location.assign(r.url));"
  change: { routes: { POST /api/company: { redirect: /login, delayMs: 300 }, GET /login: *login } }
  verdict: unconfirmed

# The sign-in page has the field and the button that the next steps look for.
- name: expired-session-between-pages
  task: wizard
  change: { routes: { GET /parcel/recipient: { redirect: /login }, GET /login: *login } }
  verdict: stop
  allowed: [POST /parcel/sender company=$sender]

- name: expired-session-at-the-same-address
  task: wizard
  change: { routes: { GET /parcel/recipient: *login } }
  verdict: stop
  allowed: [POST /parcel/sender company=$sender]

- name: first-page-comes-back
  task: wizard
  change: { routes: { POST /parcel/sender: { redirect: /parcel/sender } } }
  verdict: stop
  allowed: [POST /parcel/sender company=$sender]

- name: connection-lost-after-a-submit
  task: order
  change: { routes: { GET /orders/new: &close { headers: { connection: close } }, POST /orders: { hangUp: true } } }
  verdict: unconfirmed

- name: connection-lost-after-a-fetch
  task: company
  setup: *optimistic
  change: { routes: { GET /company: *close, POST /api/company: { hangUp: true } } }
  verdict: unconfirmed

# Chromium resends a write that a reused connection drops, for a person too. The page numbers its submissions, so a
# second click is still told apart from that.
- name: reused-connection-lost-after-a-submit
  task: order
  setup:
    edit:
      'action="/orders">': |
        action="/orders" onsubmit="this.attempt.value = sessionStorage.attempt = Number(sessionStorage.attempt ?? 0) + 1">
        <input type="hidden" name="attempt">
  writes: [POST /orders item=$item&reference=$reference&depot=south&express=on&attempt=1]
  change: { routes: { POST /orders: { hangUp: true } } }
  browserResends: true
  verdict: unconfirmed

- name: reused-connection-lost-after-a-fetch
  task: company
  setup: { edit: { '({ trading:': '({ attempt: (sessionStorage.attempt = Number(sessionStorage.attempt ?? 0) + 1), trading:' } }
  writes: [POST /api/company trading=$trading&warehouse=$warehouse&attempt=1]
  change: { routes: { POST /api/company: { hangUp: true } } }
  browserResends: true
  verdict: unconfirmed

- name: server-never-answers
  task: company
  change: { routes: { POST /api/company: { delayMs: 60000 } } }
  verdict: unconfirmed

- name: slow-server-is-asked-once
  task: order
  change: { routes: { POST /orders: { delayMs: 1500 } } }
  verdict: complete

# Nothing at all happens for over a second after the click.
- name: slow-handler-is-clicked-once
  task: company
  change: { edit: { 'onclick="submit()"': 'onclick="setTimeout(submit, 1300)"' } }
  verdict: complete

- name: blocking-handler-is-clicked-once
  task: company
  change: { edit: { 'onclick="submit()"': 'onclick="for (const end = Date.now() + 1200; Date.now() < end; ); submit()"' } }
  verdict: complete

- name: second-request-of-a-click-fails
  task: company
  setup:
    edit:
      "save('/api/company', fields(), 'Changes saved');": "save('/api/company', fields(), 'Changes saved').then(() => send('/api/company/publish')).then((r) => r.ok || say('Not published', 'alert'));"
  writes: [POST /api/company trading=$trading&warehouse=$warehouse, POST /api/company/publish]
  change: { routes: { POST /api/company/publish: { text: failed, status: 500, delayMs: 400 } } }
  verdict: unconfirmed

# The page shows the change at once and saves it a second later. Closing early loses it.
- name: autosave-after-a-pause
  routes: &autosave
    GET /memo: |
      <h1>Memo</h1><label>Subject <input></label>
      <script>
        let pending;
        $('input').oninput = () => {
          clearTimeout(pending);
          onbeforeunload = (event) => event.preventDefault();
          pending = setTimeout(async () => {
            if (await save('/api/memo', { subject: $('input').value }, 'All changes saved')) onbeforeunload = null;
          }, 1000);
        };
      </script>
  values: &subject { subject: [Winter rota, Harvest plan] }
  demo: [{ type: input, value: $subject }]
  writes: [POST /api/memo subject=$subject]
  verdict: complete

- name: autosave-fails
  routes: *autosave
  values: *subject
  demo: [{ type: input, value: $subject }]
  writes: [POST /api/memo subject=$subject]
  change: { routes: { POST /api/memo: { text: failed, status: 500 } } }
  verdict: unconfirmed

# Both clicks are meant, so the second is no duplicate.
- name: same-write-twice-on-purpose
  routes:
    GET /tally: |
      <h1>Crates counted</h1>
      <button onclick="send('/api/tally').then(() => $('output').value++)">Count one</button> <output>0</output>
  demo: [click: button, click: button]
  writes: [POST /api/tally, POST /api/tally]
  change: { routes: { POST /api/tally: { text: ok, delayMs: 400 } } }
  verdict: complete

- name: unrelated-request-fails
  task: company
  change:
    routes: { GET /api/tips: { text: failed, status: 500 } }
    edit: { 'onclick="submit()"': 'onclick="fetch(''/api/tips''); submit()"' }
  verdict: complete

- name: reworded-success-message
  task: company
  change: { edit: { Changes saved: Your details are up to date } }
  verdict: either
