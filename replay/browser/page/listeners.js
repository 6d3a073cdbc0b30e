// Runs beside the page's own scripts, and notes where they listen for input. A button that nothing listens to yet is
// markup whose code is still to come. It also notes whether they attach a shadow root, which saves searching for one.
(() => {
  const TYPES = ['click', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'submit', 'input', 'change', 'keydown'];
  /** Only the browser's own typing gives these listeners their event, and their time to act before the text comes. */
  const TYPING_TYPES = ['beforeinput', 'textInput', 'focus', 'focusin'];
  /** @type {Map<string[], WeakSet<EventTarget>>} */
  const listening = new Map([TYPES, TYPING_TYPES].map((types) => [types, new WeakSet()]));
  const listensFor = (/** @type {string[]} */ types) => (/** @type {EventTarget} */ target) =>
    listening.get(types)?.has(target) || types.some((type) => Reflect.get(target, `on${type}`));
  const listens = listensFor(TYPES);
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
    'ignore-typing': (path) => watched && !path.some(listensFor(TYPING_TYPES)),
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
      for (const [types, targets] of listening) if (types.includes(args[0])) targets.add(target ?? window);
      return result;
    },
  });
})();
