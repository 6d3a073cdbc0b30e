// What Chromium's protocol reports by itself, and Firefox's does not. The driver passes `send`.

/** @param {(message: string) => void} send @param {() => void} defineWbc */
export function start(send, defineWbc) {
  // A frame or a popup keeps its window when its first page replaces the empty one, and gets no new script.
  addEventListener('readystatechange', () => start(send, defineWbc), { capture: true, once: true });
  // A new process has a document with no address for a moment, while the old one still shows.
  if (!location.href || Reflect.get(globalThis, 'wbcDocument')?.of === document) return;
  // Calls name a frame, not a document, so each also brings this number.
  const number = Math.floor(Math.random() * 2 ** 50);
  const tell = (/** @type {object} */ message) => send(JSON.stringify({ number, ...message }));
  Object.assign(globalThis, {
    wbcDocument: { of: document, number },
    wbcRecord: (/** @type {string} */ payload) => tell({ payload }),
  });
  tell({ arrived: location.href, origin });
  defineWbc();
  Reflect.get(window, 'navigation')?.addEventListener('navigate', (/** @type {any} */ event) => {
    if (!event.destination.sameDocument && event.downloadRequest === null)
      tell({ leaving: event.destination.url, reloads: event.navigationType === 'reload' });
  });
  Object.assign(Reflect.get(globalThis, 'wbc'), {
    /** @param {string} address */
    async fetchFile(address) {
      const response = await fetch(address, { cache: 'no-store' }).catch(() => null);
      if (!response?.ok) return { error: response ? `HTTP status ${response.status}` : 'no answer' };
      const reader = new FileReader();
      reader.readAsDataURL(await response.blob());
      await new Promise((resolve) => reader.addEventListener('loadend', resolve));
      const [type, disposition] = ['content-type', 'content-disposition'].map((name) => response.headers.get(name));
      return { type, disposition, data: String(reader.result).split(',').pop() };
    },
  });
}
