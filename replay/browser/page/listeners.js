// Runs beside the page's own scripts, and notes where they listen for input. A button that nothing listens to yet is
// markup whose code is still to come. It also notes whether they attach a shadow root, which saves searching for one.
(() => {
  const TYPES = ['click', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'submit', 'input', 'change', 'keydown'];
  /** @type {WeakSet<EventTarget>} */
  const listening = new WeakSet();
  const listens = (/** @type {EventTarget} */ target) =>
    listening.has(target) || TYPES.some((type) => Reflect.get(target, `on${type}`));
  const isWhole = (/** @type {EventTarget} */ target) =>
    [window, document, document.documentElement, document.body].some((whole) => whole === target);
  const watched = document.readyState === 'loading';
  let attached = false;

  /** @type {Record<string, (path: EventTarget[]) => boolean>} */
  const questions = {
    known: () => watched,
    shadowless: () => watched && !attached,
    near: (path) => path.some((target) => !isWhole(target) && listens(target)),
    far: (path) => path.some(listens),
  };
  for (const [name, answer] of Object.entries(questions)) {
    addEventListener(`wbc-listeners-${name}`, (event) => answer(event.composedPath()) && event.preventDefault(), true);
  }

  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(original, host, args) {
      attached = true;
      return Reflect.apply(original, host, args);
    },
  });
  EventTarget.prototype.addEventListener = new Proxy(addEventListener, {
    apply(original, target, args) {
      const result = Reflect.apply(original, target, args);
      if (TYPES.includes(args[0])) listening.add(target ?? window);
      return result;
    },
  });
})();
