// Columns that a reader sees in blocks which are no table.
{
  const retake = globalThis.__retake;

  const isRecord = (/** @type {Entry | undefined} */ entry) => /^(item|listitem|article)$/.test(entry?.role ?? '');

  /** @param {Entry} entry @returns {string} */
  const textOf = (entry) => (entry.role === 'text' ? (entry.name ?? '') : entry.children.map(textOf).join('')).trim();

  /** @param {Entry} cell @returns {boolean} */
  function standsOut(cell) {
    const style = getComputedStyle(retake.elementOf(cell.source));
    const marked = /\b(head|header|heading|th|caption|hd|hdr)\b/.test(cell.marks ?? '');
    const inner = cell.children.length === 1 && standsOut(cell.children[0]);
    return marked || inner || Number(style.fontWeight) >= 600 || style.textTransform === 'uppercase';
  }

  /** Whether these cells are short words on one line, and look unlike the cells below them.
   * @param {Entry[]} cells @param {Entry[]} below @param {string} marks */
  function areCaptions(cells, below, marks) {
    const texts = cells.map(textOf).filter(Boolean);
    const areWords = texts.every((text) => text.length < 40 && /^[^\d]*$|\p{L}{2}/u.test(text));
    if (texts.length < 2 || cells.length > 30 || !areWords) return false;
    const marked = /\b(head|header|headings?|captions?|thead|hd|hdr|labels)\b/.test(marks);
    if (!marked && (!cells.filter(textOf).every(standsOut) || below.every(standsOut))) return false;
    const boxes = cells.map((cell) => retake.rectOf(cell.source));
    const follows = (/** @type {DOMRect} */ a, /** @type {DOMRect} */ b) => b.left >= a.right - 1 && b.top < a.bottom;
    return boxes.slice(1).every((box, at) => follows(boxes[at], box));
  }

  /** The caption over each of a row's cells. @param {Entry[]} captions @param {Entry} row */
  function placesOf(captions, row) {
    const spans = captions.map(({ source }) => retake.rectOf(source));
    return row.children.map((cell) => {
      const box = retake.rectOf(cell.source);
      const overlaps = spans.map((span) => Math.min(span.right, box.right) - Math.max(span.left, box.left));
      return Math.max(...overlaps) > 0 ? overlaps.indexOf(Math.max(...overlaps)) : -1;
    });
  }

  retake.findColumns = (siblings) => {
    for (const [at, head] of siblings.entries()) {
      const next = siblings[at + 1];
      if (!next?.children.length || head.children.length < 2 || isRecord(siblings[at - 1])) continue;
      if (!/^(generic|item|listitem)$/.test(head.role) || !/^(generic|list|item|listitem|article)$/.test(next.role))
        continue;
      const inside = !isRecord(next) && isRecord(next.children[0]) && next.children[0].children.length > 1;
      const rows = inside
        ? next.children.filter(isRecord)
        : isRecord(next)
          ? siblings.slice(at + 1).filter(isRecord)
          : [next];
      const captions = head.children;
      const fits = (/** @type {Entry} */ row) => row.children.length === captions.length;
      if (!isRecord(rows[0]) && !fits(rows[0])) continue;
      if (!areCaptions(captions, rows[0].children, head.marks ?? '')) continue;
      const first = placesOf(captions, rows[0]);
      if (new Set(first.filter((place) => place >= 0)).size < Math.max(2, captions.length - 1)) continue;
      head.flags |= retake.flag.captions;
      const names = captions.map(textOf);
      for (const row of rows) {
        if (row.role === 'generic') row.role = 'item';
        const places = fits(row) ? [...names.keys()] : placesOf(captions, row);
        row.children.forEach((cell, index) => (cell.column = names[places[index]]));
      }
    }
  };

  retake.findGridRows = (grid, style, cells) => {
    const width = style.gridTemplateColumns.split(' ').filter((track) => /^\d/.test(track)).length;
    const count = grid.childElementCount;
    if (width < 2 || count < 2 * width || count % width || cells.length <= width) return cells;
    if (!areCaptions(cells.slice(0, width), cells.slice(width, 2 * width), '')) return cells;
    const places = new Map([...grid.children].map((child, at) => [child, Math.floor(at / width)]));
    /** @type {Entry[]} */
    const rows = [];
    for (const cell of cells) {
      const child = retake.closest(cell.source, (at) => places.has(at));
      const place = child ? places.get(child) : undefined;
      if (!child || place === undefined) return cells;
      const flags = cell.flags & (retake.flag.inert | retake.flag.hidden);
      (rows[place] ??= { source: child, role: 'item', flags, children: [] }).children.push(cell);
    }
    return rows.filter(Boolean);
  };
}
