// Runs beside the page's own scripts, and notes where they listen for input. A button that nothing listens to yet is
// markup whose code is still to come. It also notes whether they attach a shadow root, which saves searching for one.
(() => {
  const TYPES = ['click', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'submit', 'input', 'change', 'keydown'];
  /** Only the browser's own typing gives these listeners their event, and their time to act before the text comes. */
  const TYPING_TYPES = ['beforeinput', 'textInput', 'focus', 'focusin'];
  /** @type {Map<string[], WeakSet<EventTarget>>} */
  const listening = new Map([TYPES, TYPING_TYPES].map((types) => [types, new WeakSet()]));
  const [listens, hearsTyping] = [...listening].map(([types, targets]) => {
    const handlers = types.map((type) => `on${type}`);
    return (/** @type {EventTarget} */ target) =>
      targets.has(target) || handlers.some((handler) => Reflect.get(target, handler));
  });
  const isWhole = (/** @type {EventTarget} */ target) =>
    [window, document, document.documentElement, document.body].some((whole) => whole === target);
  // In a document that was there before the driver, nobody has watched the listeners being added.
  const watched = document.readyState === 'loading';
  let attached = false;

  /** @type {Record<string, (path: EventTarget[]) => boolean>} */
  const questions = {
    shadowless: () => watched && !attached,
    none: (path) => watched && !path.some(listens),
    far: (path) => watched && !path.some((target) => !isWhole(target) && listens(target)),
    'ignore-typing': (path) => watched && !path.some(hearsTyping),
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
