// Reads the document into the flat list of nodes that page/snapshot.rs describes.
{
  const retake = globalThis.__retake;
  const { flag } = retake;

  const MOST_NODES = 200_000;
  const MOST_DEPTH = 500;
  const HUGE_PAGE = 3000;
  const LONG_LIST = 40;
  /** How many nodes at each end of a long list are always read. */
  const ENDS = 5;

  /** @type {WeakMap<Node, number>} */
  const ids = new WeakMap();
  /** @type {Map<number, WeakRef<Node>>} */
  const nodes = new Map();
  retake.idOf = (node) => {
    let id = ids.get(node);
    if (id === undefined) {
      ids.set(node, (id = nodes.size + 1));
      nodes.set(id, new WeakRef(node));
    }
    return id;
  };
  retake.node = (id) => {
    const node = /** @type {Element | Text | undefined} */ (nodes.get(id)?.deref());
    return node?.isConnected ? node : null;
  };

  const skipped = new Set(
    'script style template noscript head meta link option optgroup datalist defs title desc'.split(' '),
  );
  const pressable = new Set(
    'button link tab option menuitem menuitemcheckbox menuitemradio treeitem clickable'.split(' '),
  );
  retake.pressable = pressable;
  const operable = new Set('textbox searchbox combobox spinbutton slider checkbox radio switch'.split(' '));
  const nameless = new Set('generic paragraph listitem row cell gridcell rowheader list term definition'.split(' '));

  /**
   * What an element takes from those around it.
   * @typedef {{ flags: number, unseen: boolean, pointer: boolean, inControl: boolean, depth: number }} Around
   */

  /** Whether it is cut down to nothing or pushed off the page, as text for screen readers is.
   * @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} floats */
  function clipped(element, style, floats) {
    const clips = style.overflow !== 'visible' && element !== document.body && element !== document.documentElement;
    const shifted = style.position === 'relative' && parseFloat(style.left) < -2000;
    if ((!clips && !floats && !shifted) || style.display === 'contents') return false;
    if (floats && /^rect\([01]px,? [01]px,? [01]px/.test(style.clip)) return true;
    const box = element.getBoundingClientRect();
    const offPage = box.right + scrollX < 0 || box.bottom + scrollY < -1000;
    if ((floats || shifted) && offPage && box.width > 0) return true;
    // No scrolling brings it into view.
    const pinned = style.position === 'fixed' && /** @type {HTMLElement} */ (element).offsetParent === null;
    if (pinned && box.width > 0 && box.height > 0 && [element, ...element.children].every(isOffScreen)) return true;
    // A box of no size still shows what is positioned out of it.
    const escapes = () => [...element.children].some((child) => getComputedStyle(child).position === 'fixed');
    return clips && (box.width <= 1 || box.height <= 1) && style.display !== 'inline' && !escapes();
  }

  /** @param {Element} element */
  function isOffScreen(element) {
    const box = element.getBoundingClientRect();
    return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  }

  /** @param {CSSStyleDeclaration} style */
  function paintsNoText(style) {
    const clear = style.color === 'rgba(0, 0, 0, 0)' && style.backgroundClip !== 'text';
    return clear || style.fontSize === '0px' || parseFloat(style.textIndent) < -500;
  }

  /** Whether a page-sized layer lies between the person and the rest of the page. @param {Element} dialog */
  function shutsOut(dialog) {
    if (dialog.matches(':modal') || getComputedStyle(document.body).pointerEvents === 'none') return true;
    const layer = document.elementFromPoint(2, 2);
    if (!layer || layer === document.body || !/^(fixed|absolute)$/.test(getComputedStyle(layer).position)) return false;
    const box = layer.getBoundingClientRect();
    return box.width > innerWidth * 0.9 && box.height > innerHeight * 0.9;
  }

  /** The elements that mention a word, and those around them. @param {string[]} focus */
  function mentioning(focus) {
    /** @type {Set<Node>} */
    const found = new Set();
    const add = (/** @type {Node | null} */ node) => {
      for (; node && !found.has(node); node = node.parentNode) found.add(node);
    };
    const escaped = focus.map((words) => words.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/ /g, '\\s+'));
    const pattern = new RegExp(escaped.join('|'), 'i');
    const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) if (pattern.test(walker.currentNode.nodeValue ?? '')) add(walker.currentNode);
    const attributes = ['aria-label', 'title', 'placeholder', 'alt', 'value'];
    const selectors = focus.flatMap((word) => attributes.map((name) => `[${name}*="${CSS.escape(word)}" i]`));
    document.querySelectorAll(selectors.join()).forEach(add);
    return found;
  }

  /** The children to read of an element that may be a long list. One is left out only from amid its like, none of
   * which is wanted, so that no heading, message or part of a line goes, and no two strangers become neighbours.
   * @param {Element} element @param {Set<Node>} wanted @returns {ArrayLike<Node>} */
  function thin(element, wanted) {
    const children = retake.childrenOf(element);
    if (children.length <= LONG_LIST || element.childElementCount <= LONG_LIST) return children;
    // A cell is known by its place.
    if (element.matches('tr, [role=row]') || element.querySelector('[rowspan], [aria-rowspan]')) return children;
    const all = Array.from(children);
    const look = (/** @type {Element | null} */ it) =>
      it && !wanted.has(it) && `${it.localName} ${it.getAttribute('class')} ${it.getAttribute('role')}`;
    /** @type {Map<string, boolean>} */
    const blocks = new Map();
    return all.filter((child, at) => {
      if (at < ENDS || at >= all.length - ENDS || child.nodeType !== 1) return true;
      const member = /** @type {Element} */ (child);
      const own = look(member);
      if (!own || own !== look(member.previousElementSibling) || own !== look(member.nextElementSibling)) return true;
      if (!blocks.has(own)) blocks.set(own, !/^(inline|contents)/.test(getComputedStyle(member).display));
      return !blocks.get(own);
    });
  }

  retake.snapshot = (look) => {
    const tooLarge = () => new Error(`the page has more than ${MOST_NODES} elements`);
    const size = document.getElementsByTagName('*').length;
    if (size > MOST_NODES) throw tooLarge();
    const editors = retake.codeEditors();
    const huge = look.focus?.length && size > HUGE_PAGE;
    const wanted = huge ? mentioning(look.focus ?? []) : null;
    /** @type {Entry[]} */
    const dialogs = [];
    let count = 0;
    // What lies between the last run of text and the next.
    let gap = '\n';

    /** @param {Node} source @param {string} text @param {Around} around @param {Entry[]} into */
    function addText(source, text, around, into) {
      const hidden = around.unseen || around.flags & flag.hidden;
      const name = text.replace(/\s+/g, ' ');
      if (hidden && !look.hidden) return;
      if (!name.trim()) {
        if (name) gap ||= ' ';
        return;
      }
      const flags = around.flags | (hidden ? flag.hidden : 0) | (gap === '\n' ? flag.break : 0);
      into.push({ source, children: [], role: 'text', flags, name: gap === ' ' ? ` ${name}` : name });
      if (!hidden || around.flags & flag.hidden) gap = '';
    }

    /** @param {Element} element @param {Around} around @param {Entry[]} into */
    function addChildren(element, around, into) {
      const children = wanted ? thin(element, wanted) : retake.childrenOf(element);
      const shut = element instanceof HTMLDetailsElement && !element.open;
      for (let at = 0; at < children.length; at++) {
        const child = children[at];
        const here = shut && child.nodeName !== 'SUMMARY' ? { ...around, flags: around.flags | flag.hidden } : around;
        if (child instanceof Text) addText(child, child.data, here, into);
        else if (child instanceof Element) addElement(child, here, into);
      }
    }

    /** @param {Element} element @param {Around} around @param {Entry[]} into */
    function addElement(element, around, into) {
      if (skipped.has(element.localName) || element.matches('input[type=hidden], [data-retake]')) return;
      if (++count > MOST_NODES) throw tooLarge();
      if (around.depth > MOST_DEPTH) throw new Error(`the page nests elements more than ${MOST_DEPTH} deep`);
      const style = getComputedStyle(element);
      const { display } = style;
      const input = element instanceof HTMLInputElement ? element : null;
      const floats = style.position === 'absolute' || style.position === 'fixed';
      const faded = style.opacity === '0';
      let flags = around.flags;
      const typable = input ? !/^(checkbox|radio|file)$/.test(input.type) : element.localName === 'textarea';
      const kept = typable && element.ariaHidden !== 'true' && element.getAttribute('tabindex') !== '-1';
      if (display === 'none' || style.contentVisibility === 'hidden' || (faded && style.pointerEvents === 'none')) {
        flags |= flag.hidden;
      } else if (!(flags & flag.hidden) && !kept && clipped(element, style, floats)) flags |= flag.hidden;
      // A styled checkbox hides the real one, and shows its label.
      const label = input && /^(checkbox|radio)$/.test(input.type) ? input.labels?.[0] : null;
      const standsIn = label?.checkVisibility({ visibilityProperty: true }) && !(around.flags & flag.hidden);
      if (standsIn) flags &= ~flag.hidden;
      const upload = () => input?.type === 'file' || (element.firstChild && element.querySelector('input[type=file]'));
      if (flags & flag.hidden && !look.hidden && !upload()) return;

      if (element.hasAttribute('inert')) flags |= flag.inert;
      if (style.textDecorationLine.includes('line-through')) flags |= flag.struck;
      const invisible = style.visibility !== 'visible' && !standsIn;
      const pointer = style.cursor === 'pointer';
      let role = retake.roleOf(element, style);
      if (role === 'textbox' && element.parentElement?.isContentEditable) role = 'generic';
      if (editors.has(element)) role = 'textbox';
      const marks = retake.marksOf(element);
      if (role === 'generic' && floats && /\b(modal|dialog)\b/.test(marks) && !/backdrop|mask/.test(marks))
        role = 'dialog';

      /** @type {Entry} */
      const entry = { source: element, children: [], role, flags: flags | (invisible ? flag.hidden : 0), marks };
      retake.stateOf(element, entry);
      if (editors.has(element)) Object.assign(entry, { kind: 'editor', value: retake.textOfEditor(element) });
      for (const name of look.attributes ?? []) {
        const value = element.getAttribute(name);
        if (value !== null) (entry.attributes ??= {})[name] = value;
      }
      if (floats) entry.flags |= flag.floating;
      if (look.selector && element.matches(look.selector)) entry.flags |= flag.picked;
      if (/auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 1) {
        entry.flags |= flag.scrollable;
      }
      if (/^(move|grab)$/.test(style.cursor)) entry.flags |= flag.draggable;
      if (style.pointerEvents === 'none' && /^(button|link)$/.test(role) && element.parentElement) {
        if (getComputedStyle(element.parentElement).pointerEvents !== 'none') entry.flags |= flag.disabled;
      }

      const inline = display === 'inline' || display === 'contents';
      const edge = element.localName === 'br' || !(inline || display.startsWith('inline')) ? '\n' : inline ? '' : ' ';
      const spaced = inline && !edge && (parseFloat(style.marginLeft) > 1 || parseFloat(style.paddingLeft) > 1);
      const separate = () => {
        if (gap !== '\n' && (edge || spaced) && !(flags & flag.hidden && !look.hidden)) gap = edge || ' ';
      };
      const inside = {
        flags:
          flags | (entry.flags & flag.disabled) | (element.ariaHidden === 'true' && !around.inControl ? flag.inert : 0),
        unseen: around.unseen || faded,
        pointer,
        inControl: around.inControl || pressable.has(role) || role === 'label',
        depth: around.depth + 1,
      };

      separate();
      if (input && role === 'button' && input.type !== 'file') addText(element, input.value, inside, entry.children);
      // What was typed into a field is its value, and no evidence that the app shows it.
      else if (!/^(textarea|select|editor|iframe|frame)$/.test(entry.kind ?? '')) {
        addChildren(element, inside, entry.children);
        if (display === 'grid' && role === 'generic')
          entry.children = retake.findGridRows(element, style, entry.children);
        const texts = entry.children.filter((child) => child.role === 'text');
        if (texts.length && (invisible || paintsNoText(style))) for (const text of texts) text.flags |= flag.hidden;
      }
      separate();
      finish(entry, around, pointer, into);
    }

    /** Names an entry and adds it, or its children alone if it adds nothing to them.
     * @param {Entry} entry @param {Around} around @param {boolean} pointer @param {Entry[]} into */
    function finish(entry, around, pointer, into) {
      const element = /** @type {Element} */ (entry.source);
      const { children } = entry;
      if (/^(generic|img)$/.test(entry.role) && !around.inControl && element !== document.body) {
        const icon =
          pointer && !children.length && entry.marks && !(element instanceof SVGElement && element.ownerSVGElement);
        const small = () =>
          (element.textContent?.length ?? 0) < 80 && !element.querySelector(`a, ${retake.controls}, [role^=menu]`);
        const wraps = children.length === 1 && (pressable.has(children[0].role) || operable.has(children[0].role));
        const reacts = (pointer && !around.pointer) || (retake.listens(element) && (pointer || small()));
        if (icon || (reacts && !(wraps && children[0].role !== 'clickable'))) {
          entry.role = 'clickable';
          if (wraps) children.length = 0;
        }
      }
      const { role } = entry;
      const input = editors.get(element);
      if (input) entry.name = retake.nameOfEditor(element, input);
      else if (!nameless.has(role) || element.ariaLabel) entry.name = retake.nameOf(element, role);
      if (pressable.has(role) || operable.has(role) || element.id || role === 'frame') {
        entry.aliases = retake.aliasesOf(element);
      }
      if (pressable.has(role) && entry.kind !== 'file') retake.describe(element, entry);
      if (role.endsWith('dialog') && !(entry.flags & flag.hidden) && children.length) dialogs.push(entry);
      if (children.length) retake.findItems(children);
      if (children.length > 1) retake.findColumns(children);
      if (children.length > 2 && !around.inControl && !pressable.has(role))
        entry.children = retake.findSections(children);

      const notable =
        entry.flags & (flag.picked | flag.scrollable | flag.draggable | flag.floating | flag.collapsed | flag.busy);
      if (role === 'img' && !entry.name) return;
      if (role !== 'generic' || entry.name || entry.flags & flag.picked) into.push(entry);
      else if (!children.length) {
        // An empty box can still be dragged, or dropped on.
        if (element.id || entry.flags & (flag.draggable | flag.busy)) into.push(entry);
      } else if (children.length > 1 || notable || (children[0].role === 'text' && entry.marks)) into.push(entry);
      else {
        const [only] = children;
        if (entry.marks && !pressable.has(only.role)) only.marks = `${entry.marks} ${only.marks ?? ''}`.trim();
        // The outer box is the one that has look-alike siblings.
        if (/^(generic|item)$/.test(only.role) && !only.aliases && !(only.flags >= flag.draggable))
          only.source = element;
        if (entry.aliases && only.role !== 'text') only.aliases = [...(only.aliases ?? []), ...entry.aliases];
        into.push(only);
      }
    }

    /** @type {Entry} */
    const top = { source: document, children: [], role: 'document', flags: 0 };
    const start = { flags: 0, unseen: false, pointer: false, inControl: false, depth: 0 };
    if (document.documentElement) addElement(document.documentElement, start, top.children);

    const modal = dialogs.findLast((dialog) => shutsOut(/** @type {Element} */ (dialog.source)));
    /** @type {Entry[]} */
    const entries = [];
    /** @param {Entry} entry @param {number} depth @param {boolean} behind */
    function flatten(entry, depth, behind) {
      // The pop-ups of a dialog's fields are often put at the end of the page, outside it.
      const above = entry === modal || (entry.flags & flag.floating && modal && modal.flags & flag.modal);
      if (entry === modal) entry.flags |= flag.modal;
      if (behind && !above && !entry.source.contains(modal?.source ?? null)) entry.flags |= flag.inert;
      entry.depth = depth;
      entries.push(entry);
      for (const child of entry.children) flatten(child, depth + 1, behind && !above);
    }
    flatten(top, 0, Boolean(modal));
    retake.caption(entries);

    const list = entries.map(({ source, children, ...node }) => {
      const id = retake.idOf(source);
      // A widget that is no input shows its value as text.
      if (node.role === 'combobox' && node.value === undefined) node.value = shownIn(children).trim();
      return look.rects ? { id, ...node, rect: retake.rectOf(source) } : { id, ...node };
    });
    const json = JSON.stringify({
      url: location.href,
      title: document.title,
      language: document.documentElement?.lang ?? '',
      nodes: list,
      is_partial: wanted !== null,
    });
    return json.includes('\\ud')
      ? json.replace(/\\\\|\\ud[89a-f]\w\w/g, (cut) => (cut.length > 2 ? '\ufffd' : cut))
      : json;
  };

  /** @param {Entry[]} entries @returns {string} */
  function shownIn(entries) {
    const shown = entries.filter(({ role, flags }) => !(flags & flag.hidden) && !/^(listbox|menu|option)$/.test(role));
    return shown
      .map((entry) => (entry.role === 'text' ? entry.name?.replace(/^\s*[×✕▾▼]\s*$/, '') : shownIn(entry.children)))
      .join(' ');
  }

  retake.rectOf = (node) => {
    if (node instanceof Element) return node.getBoundingClientRect();
    const range = document.createRange();
    range.selectNodeContents(node);
    return range.getBoundingClientRect();
  };
}
