# New values, and where they must and must not go.

- { name: value-picks-the-result, task: search, verdict: complete }

- name: awkward-characters
  task: order
  values: { item: [Copper kettle, 'Crème "brûlée" <dish> & 鍋 $1'], reference: [PO-KX4471, '50%+\n{{item}}'] }
  verdict: complete

- name: several-lines
  routes:
    GET /remarks: <h1>Remarks</h1><form method="post" action="/remarks"><label>Remark <textarea name="remark"></textarea></label> <button>Post</button></form>
  values: { remark: ["Fragile glass\nKeep upright", "Chilled goods\nUnload first\nRear door"] }
  demo: [{ type: textarea, value: $remark }, click: button]
  writes: [POST /remarks remark=$remark]
  verdict: complete

- name: keyboard-only
  task: order
  demo:
    - { type: '[name=item]', value: $item }
    - { press: '[name=item]', key: Tab }
    - { type: '[name=reference]', value: $reference }
    - { press: '[name=reference]', key: Enter }
  writes: [POST /orders item=$item&reference=$reference&depot=north]
  verdict: complete

- name: typing-corrected
  task: company
  values: { slip: [Hreon Suply, Hreon Suply], trading: [Heron Supply, Marlin Goods], warehouse: [Quayside Shed, Upland Barn] }
  demo:
    - { type: .trading, value: $slip }
    - { type: .warehouse, value: $warehouse }
    - { type: .trading, value: $trading }
    - click: button
  verdict: complete

# The new value is the name of another button.
- name: value-equals-a-button-by-chance
  routes:
    GET /tags: |
      <h1>Folder</h1><label>Tag <input></label>
      <button onclick="save('/api/archive', { tag: $('input').value }, 'Done')">Archive</button>
      <button onclick="save('/api/delete', { tag: $('input').value }, 'Done')">Delete</button>
  values: { tag: [Archive, Delete] }
  coincidences: [tag]
  demo: [{ type: input, value: $tag }, click: text=Archive]
  writes: [POST /api/archive tag=$tag]
  verdict: complete

- name: value-names-the-new-row
  routes:
    GET /labels: |
      <h1>Labels</h1><form><label>New label <input></label> <button>Add</button></form><ul></ul>
      <script>
        function list(name) {
          $('ul').insertAdjacentHTML('beforeend', `<li><span>${name}</span> <button aria-label="Pin ${name}">Pin</button></li>`);
          $('li:last-child button').onclick = () => save('/api/labels/pin', { name }, `Pinned ${name}`);
        }
        list('Overdue');
        $('form').onsubmit = async (event) => {
          event.preventDefault();
          const name = $('input').value;
          if (await save('/api/labels', { name }, `Added ${name}`)) list(name);
          $('form').reset();
        };
      </script>
  values: { label: [Perishable, Oversized] }
  demo: [{ type: input, value: $label }, click: form button, click: 'li:has-text("$label") button']
  writes: [POST /api/labels name=$label, POST /api/labels/pin name=$label]
  change: { edit: { "list('Overdue');": "list('Overdue'); list('Perishable');" } }
  verdict: complete

- name: password
  routes: &sign-in
    GET /login: |
      <h1>Sign in</h1><form method="post" action="/login"><label>Account <input name="account"></label>
      <label>Password <input type="password" name="password"></label>
      <button type="button" onclick="this.form.password.type = 'text'">Show</button> <button>Sign in</button></form>
    POST /login: { redirect: '/home?account={{account}}' }
    GET /home: <h1>Welcome, {{account}}</h1>
  values: &account { account: [heron-supply, marlin-goods], password: [vex-Quartz-8841, jib-Nickel-2079] }
  secrets: [password]
  demo:
    - { type: '[name=account]', value: $account }
    - { type: '[name=password]', value: $password }
    - { press: '[name=password]', key: Enter }
  writes: &signed-in [POST /login account=$account&password=$password]
  verdict: complete

- name: password-shown-as-text
  routes: *sign-in
  values: *account
  secrets: [password]
  demo:
    - { type: '[name=account]', value: $account }
    - click: text=Show
    - { type: '[name=password]', value: $password }
    - click: button:text("Sign in")
  writes: *signed-in
  verdict: complete

- name: secret-echoed-on-the-next-page
  routes:
    GET /keys/new: <h1>Connect a carrier</h1><form method="post" action="/keys"><label>API key <input name="api_key"></label> <button>Connect</button></form>
    POST /keys: { redirect: '/keys/check?key={{api_key}}' }
    GET /keys/check: |
      <h1>Key {{key}} accepted</h1><p role="status">Using {{key}}</p><a href="/keys/help?key={{key}}">Help</a>
      <button onclick="save('/api/keys/enable', {}, 'Enabled {{key}}')">Enable</button>
  values: { key: [ck-demo-7hq2Lm9x, ck-demo-4tz8Rw1p] }
  secrets: [key]
  demo: [{ type: input, value: $key }, click: button, click: text=Enable]
  writes: [POST /keys api_key=$key, POST /api/keys/enable]
  verdict: complete

# The page echoes the code while it is typed. Only `autocomplete` says that it is a secret.
- name: one-time-code
  routes:
    GET /verify: |
      <h1>Verify</h1><form method="post" action="/verify">
      <label>Six digits <input name="digits" autocomplete="one-time-code" oninput="say('Checking ' + this.value)"></label>
      <button>Verify</button></form>
  values: { code: ['804617', '395172'] }
  secrets: [code]
  demo: [{ type: input, value: $code }, click: button]
  writes: [POST /verify digits=$code]
  verdict: complete
