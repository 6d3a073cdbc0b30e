// Runs beside the page's own scripts. A save that is put off with setTimeout leaves no other trace, so
// this notes the short timers that input or loading led to, and answers whether any is still to fire.
(() => {
  const LONGEST_MS = 2500;
  /** A timer counts as an answer to what happened this shortly before it was set. */
  const PROMPT_MS = 100;
  /** A framework may send what a timer set off only after its next render. */
  const FOLLOW_UP_MS = 20;
  /** Timers that keep setting timers are a clock, not an answer. */
  const MOST_GENERATIONS = 3;

  /** @typedef {{ cause: string, generation: number }} Origin */
  /** @type {Map<unknown, Origin>} */
  const pending = new Map();
  /** @type {Origin | null | undefined} */
  let firing;
  const isPending = (/** @type {unknown} */ cause) => [...pending.values()].some((origin) => origin.cause === cause);
  const last = { input: -Infinity, load: Infinity };

  for (const type of ['click', 'keydown', 'input', 'change', 'pointerup', 'drop'])
    addEventListener(type, () => (last.input = performance.now()), true);
  addEventListener('load', () => (last.load = performance.now()), { once: true });
  if (document.readyState === 'complete') last.load = -Infinity;
  for (const cause of ['input', 'load']) {
    addEventListener(`wbc-timers-from-${cause}`, (event) => isPending(cause) && event.preventDefault());
  }

  /** Says so once the last piece of work that has this one's cause is done. @param {unknown} work */
  function end(work) {
    const cause = pending.get(work)?.cause;
    if (pending.delete(work) && !isPending(cause)) dispatchEvent(new Event('wbc-timers-done'));
  }

  /** @returns {Origin | null} */
  function currentOrigin() {
    if (firing !== undefined)
      return firing && firing.generation < MOST_GENERATIONS ? { ...firing, generation: firing.generation + 1 } : null;
    const now = performance.now();
    const cause = now - last.input < PROMPT_MS ? 'input' : now - last.load < PROMPT_MS ? 'load' : null;
    return cause ? { cause, generation: 1 } : null;
  }

  // A page reads an attached file before it sends it. The read ends a task late, so that what follows it has begun.
  const later = setTimeout.bind(window);
  const noteWork = () => {
    const work = {};
    pending.set(work, { cause: 'input', generation: 1 });
    return () => void later(end, 0, work);
  };
  for (const name of ['text', 'arrayBuffer', 'bytes'].filter((each) => each in Blob.prototype)) {
    const apply = (/** @type {Function} */ original, /** @type {Blob} */ self, /** @type {unknown[]} */ args) =>
      Reflect.apply(original, self, args).finally(noteWork());
    Reflect.set(Blob.prototype, name, new Proxy(Reflect.get(Blob.prototype, name), { apply }));
  }
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString']) {
    const apply = (/** @type {Function} */ original, /** @type {FileReader} */ self, /** @type {unknown[]} */ args) => {
      Reflect.apply(original, self, args);
      self.addEventListener('loadend', noteWork(), { once: true });
    };
    Reflect.set(FileReader.prototype, name, new Proxy(Reflect.get(FileReader.prototype, name), { apply }));
  }

  // What goes to a worker or down a socket may be a save. It counts as under way until shortly after the next answer.
  const send = {
    apply(/** @type {Function} */ original, /** @type {EventTarget} */ channel, /** @type {unknown[]} */ args) {
      Reflect.apply(original, channel, args);
      dispatchEvent(new Event('wbc-message-sent'));
      if (currentOrigin()?.cause !== 'input') return;
      const done = noteWork();
      channel.addEventListener('message', () => later(done, PROMPT_MS), { once: true });
      later(done, LONGEST_MS);
    },
  };
  Reflect.set(Worker.prototype, 'postMessage', new Proxy(Worker.prototype.postMessage, send));
  Reflect.set(WebSocket.prototype, 'send', new Proxy(WebSocket.prototype.send, send));
  if (window.ServiceWorker)
    Reflect.set(ServiceWorker.prototype, 'postMessage', new Proxy(ServiceWorker.prototype.postMessage, send));
  // Other ports only carry a framework's own tasks.
  window.SharedWorker &&= new Proxy(SharedWorker, {
    construct(original, args, subclass) {
      const worker = Reflect.construct(original, args, subclass);
      worker.port.postMessage = new Proxy(worker.port.postMessage, send);
      return worker;
    },
  });

  window.setTimeout = new Proxy(setTimeout, {
    apply(original, self, [callback, delay, ...rest]) {
      if (typeof callback !== 'function') return Reflect.apply(original, self, [callback, delay, ...rest]);
      const origin = delay > LONGEST_MS ? null : currentOrigin();
      const fire = () => {
        firing = origin;
        try {
          callback.apply(window, rest);
        } finally {
          firing = undefined;
          if (origin?.cause === 'input') later(end, FOLLOW_UP_MS, id);
          else end(id);
        }
      };
      const id = Reflect.apply(original, self, [fire, delay]);
      if (origin) pending.set(id, origin);
      return id;
    },
  });
  window.clearTimeout = new Proxy(clearTimeout, {
    apply(original, self, args) {
      end(args[0]);
      return Reflect.apply(original, self, args);
    },
  });
})();
