// What the driver's scripts share: the tree as it is drawn, listeners, and clocks that the page cannot fake.
// A script refuses an input by throwing a string, which reads after "it", and fails by throwing an Error.
{
  const retake = globalThis.__retake;
  const { setTimeout, requestAnimationFrame, MessageChannel, MutationObserver, Promise } = globalThis;
  const { addEventListener, removeEventListener } = EventTarget.prototype;
  const { postMessage } = MessagePort.prototype;
  const { stringify } = JSON;

  const roles = 'button link checkbox radio switch tab menuitem option textbox combobox slider'.split(' ');
  retake.controls = `a[href], button, input:not([type=hidden]), select, textarea, summary, ${roles.map((role) => `[role=${role}]`)}`;

  retake.parentOf = (node) => {
    const parent = /** @type {Element} */ (node).assignedSlot ?? node.parentNode;
    return parent instanceof ShadowRoot ? parent.host : parent?.nodeType === 1 ? /** @type {Element} */ (parent) : null;
  };
  retake.elementOf = (node) =>
    node.nodeType === 1 ? /** @type {Element} */ (node) : (retake.parentOf(node) ?? document.documentElement);
  retake.closest = (node, test) => {
    for (let at = node && retake.elementOf(node); at; at = retake.parentOf(at)) {
      if (typeof test === 'string' ? at.matches(test) : test(at)) return at;
    }
    return null;
  };
  retake.holds = (outer, inner) => outer === inner || retake.closest(inner, (at) => at === outer) !== null;

  retake.boxesOf = (node) => {
    const solid = (/** @type {DOMRectList} */ boxes) => [...boxes].filter((box) => box.width > 0 && box.height > 0);
    const own = node.nodeType === 1 ? solid(/** @type {Element} */ (node).getClientRects()) : [];
    if (own.length) return own;
    const range = document.createRange();
    range.selectNodeContents(node);
    return solid(range.getClientRects());
  };

  /** @param {(root: Document | ShadowRoot) => Element | null} pick */
  function deepest(pick) {
    let found = pick(document);
    for (;;) {
      const root = found && retake.shadowOf(found);
      const inner = root && pick(root);
      if (!inner || inner.getRootNode() !== root) return found;
      found = inner;
    }
  }
  retake.elementAt = ({ x, y }) => deepest((root) => root.elementFromPoint(x, y));
  retake.focused = () => deepest((root) => root.activeElement);

  retake.need = (id) => {
    const node = retake.node(id);
    if (!node) throw 'is no longer on the page';
    return node;
  };

  /** @type {[string, EventListener][]} */
  const listeners = [];
  retake.listen = (/** @type {string} */ type, /** @type {EventListener} */ listener) => {
    listeners.push([type, listener]);
  };

  /** @type {((records: MutationRecord[]) => void)[]} */
  const watchers = [];
  const observer = new MutationObserver((records) => watchers.forEach((watcher) => watcher(records)));
  const everything = { subtree: true, childList: true, characterData: true, attributes: true };
  retake.onMutation = (watcher) => watchers.push(watcher);

  /** @type {WeakRef<ShadowRoot>[]} */
  const shadows = [];
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (/** @type {ShadowRootInit} */ init) {
    const root = attachShadow.call(this, init);
    shadows.push(new WeakRef(root));
    observer.observe(root, everything);
    return root;
  };
  retake.roots = () => [document, ...shadows.flatMap((root) => root.deref() ?? []).filter((root) => root.isConnected)];

  // `document.open` drops listeners, and a frame's first document can be replaced under the same window.
  // The listeners that such a window keeps are deaf until they are added anew.
  let known = document;
  retake.wake = () => {
    for (const [type, listener] of listeners) {
      if (known !== document) removeEventListener.call(window, type, listener, true);
      addEventListener.call(window, type, listener, true);
    }
    known = document;
    if (document.readyState !== 'loading') observer.observe(document, everything);
  };
  retake.listen('DOMContentLoaded', retake.wake);

  retake.tell = (message) => globalThis.__retakeTell?.(stringify(message));

  /** A sandbox without `allow-scripts` runs what the driver evaluates, but never calls back. */
  retake.callsBack = () => {
    let called = false;
    const probe = new EventTarget();
    addEventListener.call(probe, 'probe', () => (called = true));
    probe.dispatchEvent(new Event('probe'));
    return called;
  };
  /** @param {(done: () => void) => void} start @returns {Promise<void>} */
  const later = (start) => new Promise((done) => (retake.callsBack() ? start(() => done()) : done()));

  /** @type {MessageChannel | undefined} */
  let channel;
  /** @type {(() => void)[]} */
  const queued = [];
  retake.nextTask = () =>
    later((done) => {
      if (!channel) {
        channel = new MessageChannel();
        addEventListener.call(channel.port1, 'message', () => queued.shift()?.());
        channel.port1.start();
      }
      queued.push(done);
      Reflect.apply(postMessage, channel.port2, [0]);
    });
  retake.delay = (milliseconds) => later((done) => setTimeout(done, milliseconds));
  retake.nextFrame = () =>
    later((done) => {
      requestAnimationFrame(done);
      // A frame that is out of sight is never drawn.
      setTimeout(done, 250);
    });
  retake.frames = async (count) => {
    while (count-- > 0) await retake.nextFrame();
  };

  retake.run = async (name, parameters) => {
    try {
      retake.wake();
      return { value: await Reflect.get(retake, name)(...parameters) };
    } catch (thrown) {
      return typeof thrown === 'string' ? { refused: thrown } : { failed: /** @type {Error} */ (thrown).message };
    }
  };
}
