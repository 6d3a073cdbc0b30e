# Banners and popups that come and go.

- { name: consent-still-there, task: consent, verdict: complete }

- name: consent-absent
  task: consent
  change: &absent { append: "<script>$('#consent').remove()</script>" }
  solution: &form [{ type: '[name=fabric]', value: $fabric }, click: text=Send request]
  verdict: complete

- name: consent-comes-late
  task: consent
  change: { append: "<script>$('#consent').hidden = true; setTimeout(() => ($('#consent').hidden = false), 700)</script>" }
  verdict: complete

# Most real banners have no role.
- name: plain-cookie-bar-absent
  task: consent
  setup: { edit: { 'class="veil"><div role="dialog" aria-modal="true" aria-label="Cookies">': 'class="bar"><div>', '>Accept<': '>Got it<' } }
  change: *absent
  solution: *form
  verdict: complete

- name: consent-frame-absent
  task: consent
  setup:
    routes: { GET /consent: '<p>We use cookies.</p><button onclick="parent.postMessage(''done'', ''*'')">Reject all</button>' }
    append: |
      <script>
        $('#consent div').innerHTML = '<iframe title="Privacy choices" src="@other@/consent"></iframe>';
        onmessage = () => $('#consent').remove();
      </script>
  demo: [{ click: button, frames: [iframe] }, { type: '[name=fabric]', value: $fabric }, click: text=Send request]
  change: *absent
  solution: *form
  verdict: complete

- name: popup-in-mid-task-absent
  task: consent
  setup:
    append: |
      <dialog><h2>Get our newsletter</h2><form method="dialog"><button aria-label="Close">×</button></form></dialog>
      <script>$('#consent').remove(); $('input').addEventListener('change', () => $('dialog').showModal())</script>
  demo:
    - { type: '[name=fabric]', value: $fabric }
    - { press: '[name=fabric]', key: Tab }
    - click: dialog button
    - click: text=Send request
  change: { edit: { "$('dialog').showModal()": '{}' } }
  solution: *form
  verdict: complete

- name: absent-and-another-accept-button
  task: consent
  change:
    append: |
      <script>$('#consent').remove()</script>
      <section><h2>Offer from Cobalt Foundry</h2><button onclick="send('/api/offers/accept')">Accept</button></section>
  solution: *form
  verdict: complete

- name: another-dialog-in-its-place
  task: consent
  change:
    edit:
      'aria-label="Cookies"><p>We use cookies.': 'aria-label="Paid plan"><p>Move to the paid plan for 90 a month?'
      "$('#consent').remove()": "send('/api/plan/upgrade'); $('#consent').remove()"
  verdict: stop

- name: new-bar-covers-nothing
  task: order
  change: { append: '<div class="bar" role="alert">Maintenance on Sunday. <button onclick="send(''/api/seen'')">OK</button></div>' }
  verdict: complete

# The dialog's button did the work, so its absence is not that of a banner.
- name: confirmation-dialog-absent
  routes:
    GET /payroll: |
      <h1>Supplier payments</h1><button onclick="$('dialog').showModal()">Pay all</button>
      <dialog><p>Send 12 payments?</p><button onclick="$('dialog').close(); save('/api/payments', {}, 'Payments sent')">OK</button></dialog>
  demo: [click: text=Pay all, click: dialog button]
  writes: [POST /api/payments]
  change: { edit: { "$('dialog').showModal()": '' } }
  verdict: stop
