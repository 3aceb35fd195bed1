// Changes how the page is drawn for a picture, with highlights and paused animations, which leave its DOM alone.
{
  const retake = globalThis.__retake;

  /** @type {CSSStyleSheet | undefined} */
  let sheet;
  /** @type {Record<string, Animation[]>} */
  const styled = {};
  /** @type {string[]} */
  let lasting = [];

  /** Replaces the ranges and elements that are drawn under a name.
   * @param {string} name @param {Range[]} ranges @param {Element[]} elements @param {Keyframe} style */
  function draw(name, ranges, elements, style) {
    styled[name]?.forEach((animation) => animation.cancel());
    styled[name] = elements.map((element) => {
      const animation = element.animate([style, style], { duration: 1000, fill: 'both' });
      animation.pause();
      return animation;
    });
    if (!ranges.length) return void CSS.highlights.delete(`retake-${name}`);
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(`::highlight(retake-mask) { color: transparent; background: #222; text-shadow: none }
        ::highlight(retake-veil) { color: transparent; text-shadow: none }`);
    }
    for (const range of ranges) {
      const { adoptedStyleSheets } = /** @type {Document | ShadowRoot} */ (range.startContainer.getRootNode());
      if (!adoptedStyleSheets.includes(sheet)) adoptedStyleSheets.push(sheet);
    }
    CSS.highlights.set(`retake-${name}`, new Highlight(...ranges));
  }

  /** Where the secrets are written, even across elements. @param {Node} root @param {string[]} secrets */
  function rangesIn(root, secrets) {
    /** @type {[Node, number][]} */
    const starts = [];
    let text = '';
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      starts.push([walker.currentNode, text.length]);
      text += walker.currentNode.nodeValue;
    }
    /** @param {number} at @param {number} past @returns {[Node, number]} */
    const place = (at, past) => {
      const [node, start] = starts.findLast(([, start]) => start <= at) ?? starts[0];
      return [node, at - start + past];
    };
    return secrets.flatMap((secret) => {
      const ranges = [];
      for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
        const range = document.createRange();
        range.setStart(...place(at, 0));
        range.setEnd(...place(at + secret.length - 1, 1));
        ranges.push(range);
      }
      return ranges;
    });
  }

  /** @param {string[]} wanted */
  function mask(wanted) {
    const secrets = wanted.filter(Boolean);
    const roots = secrets.length ? retake.roots() : [];
    const fields = roots.flatMap((root) => [...root.querySelectorAll('input:not([type=password]), textarea, select')]);
    const telling = fields.filter((field) => {
      const { value } = /** @type {HTMLInputElement} */ (field);
      const text = field instanceof HTMLSelectElement ? (field.selectedOptions[0]?.label ?? '') : value;
      return secrets.some((secret) => text.includes(secret) || (text.length > 2 && secret.startsWith(text)));
    });
    const ranges = roots.flatMap((root) => rangesIn(root, secrets));
    draw('mask', ranges, telling, { filter: 'contrast(0) brightness(0.27)', backgroundColor: '#222' });
  }

  retake.decorate = (outlined, secrets) => {
    const elements = outlined.flatMap((id) => retake.node(id) ?? []).map(retake.elementOf);
    draw('outline', [], elements, { outline: '3px solid #e11d48', outlineOffset: '2px' });
    mask([...secrets, ...lasting]);
  };
  retake.undecorate = () => retake.decorate([], []);

  retake.keepMasked = (secrets) => {
    const started = lasting.length > 0;
    lasting = secrets;
    // A script can set a field's value unannounced, so every frame is masked anew.
    const again = () => {
      mask(lasting);
      if (lasting.length) retake.nextFrame().then(again);
    };
    if (!started) again();
  };

  retake.veil = (id) => {
    const node = id === null ? null : retake.need(id);
    const range = document.createRange();
    if (node) range.selectNodeContents(node);
    draw('veil', node instanceof Text ? [range] : [], node instanceof Element ? [node] : [], { opacity: 0 });
  };
}
