/**
 * Runs in each page, and reads what Playwright has no locator for: text as it is shown, captions, look-alike blocks
 * and columns.
 */
export function installReader() {
  /** @param {string} text */
  const squeeze = (text) =>
    text
      .replace(/[\u00ad\u200b\ue000-\uf8ff]/g, '')
      .replace(/\s+/g, ' ')
      .trim();
  /** @param {Element} element */
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === 'contents';
  const CONTROLS = 'a[href], button, input:not([type=hidden]), select, textarea, [contenteditable=true]';
  const CELLS = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
  const LIVE = '[role=status], [role=alert], [aria-live]';
  const ROWS = 'tr, [role=row]';

  /** @type {(node: Element) => Node[]} */
  function children(node) {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length ? assigned : [...(node.shadowRoot ?? node).childNodes];
  }

  /** @type {(root: Element) => Element[]} */
  const descendants = (root) =>
    children(root).flatMap((child) => (child instanceof Element ? [child, ...descendants(child)] : []));

  /** @type {(node: Node) => string} */
  function shown(node) {
    if (node instanceof Text) return node.data.replace(/\s+/g, ' ');
    if (!(node instanceof Element) || !isShown(node) || node.matches('textarea')) return '';
    if (node instanceof HTMLSelectElement) return `\n${value(node)}\n`;
    if (node instanceof HTMLInputElement) return /submit|button|reset/.test(node.type) ? ` ${node.value} ` : '';
    const [{ display }, text] = [getComputedStyle(node), children(node).map(shown).join('')];
    if (node.matches('br')) return '\n';
    if (display === 'inline' || display === 'contents') return text;
    const isInRow = node.parentElement && /flex/.test(getComputedStyle(node.parentElement).display);
    return display.startsWith('inline') || isInRow ? ` ${text} ` : `\n${text}\n`;
  }

  /** @param {Element} element */
  const lines = (element) => shown(element).split('\n').map(squeeze).filter(Boolean);

  /** @type {(element: Element) => string} What a field holds, or else the text, or that of the one field inside. */
  function value(element) {
    if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((it) => it.label).join(', ');
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
    const inner = element.querySelector('input:not([type=hidden]), textarea');
    return lines(element).join(' ') || (inner ? value(inner) : (element.querySelector('img')?.alt ?? ''));
  }

  /** @param {Element} element */
  function label(element) {
    const ids = element.getAttribute('aria-labelledby')?.split(' ') ?? [];
    // A form's `labels` is its field of that name.
    const own = element.matches('form') ? [] : (Reflect.get(element, 'labels') ?? []);
    const labels = ids.length ? ids.map((id) => document.getElementById(id)) : own;
    return squeeze(element.ariaLabel ?? [...labels].map((it) => it?.textContent).join(' '));
  }

  /** @param {Element} element The whole texts by which it can be known. */
  function pieces(element) {
    const all = [element, ...descendants(element)].filter(isShown);
    const runs = all.flatMap(children).flatMap((node) => (node instanceof Text ? [squeeze(node.data)] : []));
    const spanned = element.matches(ROWS) ? cells(element) : [];
    return [...lines(element), ...runs, ...all.map(label), ...[...all.slice(1), ...spanned].map(value)];
  }

  /** @param {Element} row Its cell in each column, with those that span down into it. */
  function cells(row) {
    /** @type {Element[][]} */
    const grid = [];
    const rows = [...(row.parentElement?.children ?? [])].filter((it) => it.matches(ROWS));
    for (const [y, one] of rows.slice(0, rows.indexOf(row) + 1).entries()) {
      for (const cell of [...one.children].filter((it) => it.matches(CELLS))) {
        let x = 0;
        while (grid[y]?.[x]) x++;
        for (let down = 0; down < (Reflect.get(cell, 'rowSpan') || 1); down++) {
          for (let over = 0; over < (Reflect.get(cell, 'colSpan') || 1); over++)
            (grid[y + down] ??= [])[x + over] = cell;
        }
      }
    }
    return grid[rows.indexOf(row)] ?? [];
  }

  /** @param {Element} row */
  const isHeader = (row) =>
    !!row.closest('thead') || [...row.children].every((cell) => cell.matches('th, [role=columnheader]'));

  /** @type {(row: Element, heading: RegExp) => Element[]} */
  function inColumn(row, heading) {
    const table = row.closest('table, [role=table], [role=grid], [role=treegrid]');
    const headers = [...(table?.querySelectorAll(ROWS) ?? [])].filter((it) => it !== row && isHeader(it)).map(cells);
    const isUnder = (/** @type {number} */ x) => headers.some((header) => header[x] && is(header[x], heading));
    return cells(row).filter((_, x) => isUnder(x));
  }

  /** @type {(element: Element, name: RegExp) => boolean} */
  const is = (element, name) => pieces(element).some((piece) => name.test(piece));

  /** @type {(elements: Element[], mark: string) => boolean} */
  function isMarked(elements, mark) {
    const own = elements.flatMap((it) => ['id', 'name', 'placeholder', 'class'].map((key) => it.getAttribute(key)));
    const split = (/** @type {string} */ text) =>
      text
        .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
        .toLowerCase()
        .split(/[\W_]+/);
    const words = split(own.join(' '));
    return mark.includes(' ') || /^[a-z]+$/.test(mark)
      ? mark.split(' ').every((word) => words.includes(word))
      : own.some((text) => text?.toLowerCase() === mark.toLowerCase());
  }

  /** @type {(found: Element[]) => Element[]} */
  const innermost = (found) => found.filter((outer) => !found.some((it) => it !== outer && outer.contains(it)));

  /** @type {(element: Element, name: RegExp, mark: string) => boolean} For a control that its author did not name. */
  function isHinted(element, name, mark) {
    // A list that a script makes goes by the label of the native one that it hides.
    const native = element.closest('select[aria-hidden=true] + *')?.previousElementSibling;
    if (native) return name.test(label(native));
    if (label(element) || (element.matches('a, button') && lines(element).length)) return false;
    let box = element;
    const isAlone = (/** @type {Element} */ outer) => [...outer.querySelectorAll(CONTROLS)].filter(isShown).length < 2;
    while (!lines(box).length && box.parentElement && isAlone(box.parentElement)) box = box.parentElement;
    const neighbours =
      box === element && !lines(box).length ? [element.previousElementSibling, element.nextElementSibling] : [];
    const captions = [box, ...neighbours].flatMap((it) =>
      it && (it === box || !it.matches(CONTROLS)) ? pieces(it) : [],
    );
    const own = [element.getAttribute('placeholder'), element.getAttribute('title'), element.getAttribute('value')];
    const texts = [...captions, ...own, value(element)];
    const cell = element.closest(CELLS);
    if (cell?.parentElement && inColumn(cell.parentElement, name).includes(cell)) return true;
    // A box that is alone in its cell goes by the next cell.
    const next =
      cell && !lines(cell).length && element.matches('[type=checkbox], [type=radio]') && cell.nextElementSibling;
    if (next) texts.push(lines(next)[0]);
    const isByIcon = mark === mark.toLowerCase() && isMarked([element, ...descendants(element)], mark);
    return isByIcon || texts.some((text) => name.test(text ?? ''));
  }

  /** @param {Element} icon Whether it is part of something clickable that goes by its text. */
  function isBesideText(icon) {
    const isClickable = (/** @type {Element} */ it) =>
      !it.matches('[role]') && getComputedStyle(it).cursor === 'pointer';
    let box = icon;
    while (box.parentElement && isClickable(box.parentElement)) box = box.parentElement;
    return box !== icon && lines(box).length > 0;
  }

  /** @param {Element} element */
  function isItem(element) {
    const first = element.classList[0];
    const isLike = (/** @type {Element} */ it) =>
      it !== element && it.tagName === element.tagName && it.classList[0] === first;
    const isBlock = getComputedStyle(element).display !== 'inline' && !element.matches(`${CONTROLS}, ${CELLS}`);
    const hasParts = element.querySelector(CONTROLS) || element.children.length > 1;
    return (
      isBlock && hasParts && lines(element).length > 0 && [...(element.parentElement?.children ?? [])].some(isLike)
    );
  }

  /** @type {Record<string, (root: Element, name: RegExp, mark: string) => Element[] | boolean>} */
  const queries = {
    // These look inside the root.
    any: (root) => descendants(root).filter(isShown),
    block: (root) => descendants(root).filter((it) => isShown(it) && !it.matches(`[role], article, ${CONTROLS}`)),
    item: (root) => descendants(root).filter(isShown).filter(isItem),
    outerItem(root) {
      const items = descendants(root).filter(isShown).filter(isItem);
      return items.filter((inner) => !items.some((it) => it !== inner && it.contains(inner)));
    },
    text: (root, name) => innermost(descendants(root).filter((it) => name.test(lines(it).join(' ')))),
    clickable(root, name, mark) {
      const all = descendants(root).filter((it) => isShown(it) && !it.closest('a[href], button:not([role])'));
      const said = all.filter((it) => name.test(lines(it).join(' ')) || name.test(label(it)));
      return innermost(said.length ? said : all.filter((it) => isMarked([it], mark) && !isBesideText(it)));
    },
    // These keep the root, or drop it.
    called: is,
    says: (root, words) =>
      words.test(shown(root)) || (root.matches(ROWS) && cells(root).some((it) => words.test(value(it)))),
    marked(root, _, mark) {
      // A recording takes a box and its only child for one thing, with the marks of both.
      const box = root.parentElement?.childElementCount === 1 ? root.parentElement : null;
      return isMarked(box && !isMarked([box], mark) ? [box, root] : [root], mark);
    },
    hinted: isHinted,
    record: (root) =>
      !root.matches(ROWS) ||
      !(isHeader(root) || root.closest('tfoot') || root.querySelector(':scope > [colspan]:only-child')),
    column: (root, heading) => is(root, heading) || inColumn(root.closest(ROWS) ?? root, heading).includes(root),
    under(root, heading) {
      const isBefore = (/** @type {Element} */ it) =>
        it.compareDocumentPosition(root) & Node.DOCUMENT_POSITION_FOLLOWING;
      const above = [...document.querySelectorAll('h1, h2, h3, h4, h5, h6')].filter(isShown).filter(isBefore);
      return above.some((it, n) => is(it, heading) && above.slice(n + 1).every((later) => later.tagName > it.tagName));
    },
  };

  /** What a live region last said since the last input, which may have faded by the time that it is looked for. */
  let announced = '';
  for (const input of ['pointerdown', 'keydown']) addEventListener(input, () => (announced = ''), true);
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      const region = (node instanceof Element ? node : node.parentElement)?.closest(LIVE);
      announced = (region && lines(region).join('\n')) || announced;
    }
  }).observe(document, { childList: true, subtree: true });

  const reader = {
    announced: () => announced,
    lines,
    value,
    pieces,
    /** @type {(root: Element | Document, selector: string) => Element[]} */
    query(root, selector) {
      const [kind, source, mark] = JSON.parse(decodeURIComponent(selector));
      const element = root instanceof Document ? root.documentElement : root;
      const found = queries[kind](element, new RegExp(source, 'i'), mark);
      return Array.isArray(found) ? found : found ? [element] : [];
    },
    /** @type {(scope: Element, name: RegExp) => string[]} The values beside a label, or in a column of that name. */
    labelled(scope, name) {
      const column = scope.matches(ROWS) ? inColumn(scope, name) : [];
      if (column.length) return column.map(value);
      const all = descendants(scope).filter(isShown);
      const fields = all.filter((it) => it.matches('input, select, textarea, output') && name.test(label(it)));
      const captions = innermost(all.filter((it) => !it.closest(`${CONTROLS}, thead`) && name.test(value(it))));
      const beside = captions.flatMap((caption) => {
        while (!caption.nextElementSibling && caption.parentElement && name.test(value(caption.parentElement))) {
          caption = caption.parentElement;
        }
        const rest = caption.nextSibling instanceof Text ? squeeze(caption.nextSibling.data).replace(/^:\s*/, '') : '';
        return rest ? [rest] : caption.nextElementSibling ? [value(caption.nextElementSibling)] : [];
      });
      const inline = lines(scope)
        .map((line) => line.split(/:\s*(.*)/))
        .filter(([key, rest]) => rest && name.test(key));
      return [fields.map(value), beside, inline.map((pair) => pair[1])].find((values) => values.length) ?? [];
    },
  };
  return Object.assign(globalThis, { exportedReader: reader }).exportedReader;
}
