// Tells the server which control got input. The request blocks, so it is logged before the run can end.

const reported = new Set();
for (const type of ['click', 'input']) {
  document.addEventListener(type, report, true);
}

/** @param {Event} event */
function report(event) {
  const key = event.target.closest('[data-key]')?.dataset.key ?? 0;
  if (reported.has(key)) return;
  reported.add(key);
  const request = new XMLHttpRequest();
  request.open('GET', `/received?${key}`, false);
  request.send();
}
