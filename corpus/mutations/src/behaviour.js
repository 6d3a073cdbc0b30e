// What the controls do. Every one answers alike, so only resolution can keep a run from the wrong one.
// Nothing loads a second document, which would double the cost of a page.

/** @param {string} address */
async function post(address) {
  await fetch(address, { method: 'POST' });
  document.querySelector('[role=status]').textContent = 'Done.';
}

/** @param {string} address */
function show(address) {
  history.replaceState(null, '', address);
  document.querySelector('main').innerHTML = '<h1>Opened</h1>';
}

document.querySelector('main').addEventListener('submit', (event) => {
  event.preventDefault();
  post(event.target.getAttribute('action'));
});

for (const control of document.querySelectorAll('a, button[type=button]')) {
  control.addEventListener('click', (event) => {
    event.preventDefault();
    if (control.dataset.posts) post(control.dataset.posts);
    else show(control.dataset.opens ?? control.href);
  });
}
