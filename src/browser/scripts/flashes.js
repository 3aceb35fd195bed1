// Tells the driver when the page changes, and what text appears on it, however briefly.
{
  const retake = globalThis.__retake;

  /** A message is short. Larger changes stay long enough to be observed. */
  const LONGEST_TEXT = 400;
  const MOST_ELEMENTS = 40;
  const LIVE = '[role=status], [role=alert], [aria-live]:not([aria-live=off]), output';

  /** Changed elements whose text has not been seen yet, and whether they hold new nodes.
   * @type {Map<Element, boolean>} */
  const changed = new Map();
  /** Elements that changed before the server answered, and the lines that they then showed.
   * @type {Map<Element, string[]>} */
  const hopeful = new Map();
  let scheduled = false;
  let observed = false;

  function stir() {
    if (observed) retake.tell({ changed: true });
    observed = false;
    if (scheduled || !changed.size) return;
    scheduled = true;
    retake.nextFrame().then(() => {
      scheduled = false;
      retake.noteFlashes();
    });
  }

  /** Tells of text that was shown in hope, and that the server's answer took back. */
  function noteWithdrawals() {
    const withdrawn = [...hopeful].flatMap(([element, lines]) => {
      const text = element.isConnected && lines.length ? shown(element) : '';
      hopeful.set(
        element,
        lines.filter((line) => text.includes(line)),
      );
      return lines.filter((line) => !text.includes(line));
    });
    if (withdrawn.length) retake.tell({ withdrawn });
  }

  retake.onMutation((records) => {
    if (retake.isAnswering()) noteWithdrawals();
    for (const { type, target, addedNodes } of records.slice(-10 * MOST_ELEMENTS)) {
      if (addedNodes.length > MOST_ELEMENTS) continue;
      for (const node of type === 'childList' ? addedNodes : [target]) {
        if (!node.isConnected) continue;
        const element = retake.elementOf(node);
        const added = type !== 'attributes' || changed.get(element) === true;
        changed.delete(element);
        changed.set(element, added);
      }
    }
    for (const oldest of changed.keys()) if (changed.size > MOST_ELEMENTS) changed.delete(oldest);
    stir();
  });
  for (const type of ['transitionend', 'animationend', 'input', 'scroll', 'hashchange', 'popstate', 'toggle']) {
    retake.listen(type, stir);
  }
  for (const type of ['pointerdown', 'keydown']) {
    retake.listen(type, (event) => event.isTrusted && [changed, hopeful].forEach((elements) => elements.clear()));
  }

  /** @param {Element} element */
  const inline = (element) => /^(inline|contents)/.test(getComputedStyle(element).display);

  /** Whether a person could read it. @param {Text} text */
  function legible(text) {
    const parent = retake.closest(text, (at) => getComputedStyle(at).display !== 'contents');
    if (!parent?.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    const [box] = retake.boxesOf(text);
    if (!box || box.right + scrollX < 0 || box.bottom + scrollY < 0) return false;
    if (getComputedStyle(parent).color === 'rgba(0, 0, 0, 0)') return false;
    return !retake.closest(parent, (at) => {
      const style = getComputedStyle(at);
      if (style.clip !== 'auto' || style.clipPath.startsWith('inset(50%')) return true;
      const clips = style.overflow !== 'visible' && at !== document.body && at !== document.documentElement;
      return clips && !inline(at) && (at.clientWidth <= 1 || at.clientHeight <= 1);
    });
  }

  /** @param {Node} node @returns {string} */
  function shown(node) {
    if (node instanceof Text) return !node.data.trim() || legible(node) ? node.data.replace(/\s+/g, ' ') : '';
    if (!(node instanceof Element) || node.matches('script, style, textarea, select')) return '';
    if (node instanceof HTMLElement && node.isContentEditable) return '';
    const text = Array.from(retake.childrenOf(node), shown).join('');
    return inline(node) && node.localName !== 'br' ? text : `\n${text}\n`;
  }

  retake.noteFlashes = () => {
    /** @type {Map<Element, string[]>} */
    const read = new Map();
    /** @type {[string, boolean][]} */
    const flashes = [];
    const short = (/** @type {Element} */ element) =>
      element.childElementCount < MOST_ELEMENTS && (element.textContent?.length ?? 0) <= LONGEST_TEXT;
    for (const [element, added] of changed) {
      // The whole line, so that a word is never parted from a "not" before it.
      const block = element.isConnected && short(element) && retake.closest(element, (at) => !inline(at));
      const whole = block && (short(block) ? block : getComputedStyle(element).display !== 'inline' && element);
      if (whole && !read.has(whole)) {
        const lines = shown(whole)
          .split('\n')
          .filter((line) => line.trim());
        read.set(whole, lines);
        if (!retake.hasAnswer() && hopeful.size < MOST_ELEMENTS) hopeful.set(whole, lines);
        const announced = added && retake.closest(element, LIVE) !== null;
        for (const line of lines) flashes.push([line, announced]);
      }
      // What is fading in is read again later.
      const fading = whole && !read.get(whole)?.length && whole.getAnimations({ subtree: true }).length;
      if (!fading) changed.delete(element);
    }
    if (flashes.length) retake.tell({ flashes });
  };

  retake.observe = (look) => {
    retake.noteFlashes();
    observed = true;
    return retake.snapshot(look);
  };
}
