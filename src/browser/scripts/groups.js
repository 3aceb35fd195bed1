// Groups that a reader sees and the markup lacks: look-alike items, and what stands under a heading.
{
  const retake = globalThis.__retake;

  /** @param {Entry} entry @returns {number} Its texts and controls, counted up to two. */
  function weight({ role, children }) {
    if (!children.length || retake.pressable.has(role)) return 1;
    return children.length > 1 ? 2 : weight(children[0]);
  }

  /** @param {Entry} entry @returns {number} */
  const linesOf = ({ role, flags, children }) =>
    role === 'text'
      ? Number((flags & retake.flag.break) > 0)
      : children.reduce((sum, child) => sum + linesOf(child), 0);

  /** Puts each link that is a whole row or card into an item. @param {Entry[]} siblings */
  function wrapRows(siblings) {
    const isRow = (/** @type {Entry} */ entry) => entry.role === 'link' && linesOf(entry) > 2;
    siblings.forEach((entry, at) => {
      const { source, marks, flags } = entry;
      if (isRow(entry))
        siblings[at] = { source, marks, flags: flags & retake.flag.inert, role: 'item', children: [entry] };
    });
  }

  retake.findItems = (siblings) => {
    wrapRows(siblings);
    /** @type {Map<string, Entry[]>} */
    const alike = new Map();
    for (const entry of siblings) {
      const card = entry.role === 'clickable' && entry.children.length > 1;
      if (!card && (entry.role !== 'generic' || weight(entry) < 2)) continue;
      const element = /** @type {Element} */ (entry.source);
      const shape = `${element.localName} ${element.classList[0] ?? [...element.children].map((child) => child.localName)}`;
      alike.get(shape)?.push(entry) ?? alike.set(shape, [entry]);
    }
    for (const group of alike.values()) {
      for (const entry of group) {
        const classed = /(^|[-_ ])(item|card|entry)( |$)/.test(
          /** @type {Element} */ (entry.source).getAttribute('class') ?? '',
        );
        if (entry.role === 'generic' && (group.length > 1 || classed)) entry.role = 'item';
        else if (group.length > 1 && entry.children.filter((child) => child.role !== 'text').length > 1) {
          Object.assign(entry, { role: 'item', name: undefined });
        }
      }
    }
  };

  /** The heading that an entry is, or that a small bar starts with. @param {Entry} entry */
  function headingOf(entry) {
    const bar = entry.role === 'generic' && entry.children.length <= 4;
    const [first, ...rest] = bar ? entry.children : [entry];
    const onlyTools = rest.every(({ role }) => role === 'text' || retake.pressable.has(role));
    return first?.role === 'heading' && first.name && onlyTools && !(first.flags & retake.flag.hidden) ? first : null;
  }

  /** @param {Entry} entry */
  const rankOf = (entry) => Number(headingOf(entry)?.kind?.match(/^h([1-6])$/)?.[1] ?? 7);

  retake.findSections = (siblings) => {
    /** @type {Entry[]} */
    const grouped = [];
    for (let at = 0, end = 1; at < siblings.length; at = end++) {
      const rank = rankOf(siblings[at]);
      while (rank > 1 && rank < 7 && end < siblings.length && rankOf(siblings[end]) > rank) end++;
      const heading = headingOf(siblings[at]);
      const [head, ...body] = siblings.slice(at, end);
      // The parent of one section is that section already.
      if (!heading || !body.length || end - at === siblings.length) grouped.push(head, ...retake.findSections(body));
      else {
        const { source, name, flags } = heading;
        grouped.push({
          source,
          name,
          role: 'section',
          flags: flags & retake.flag.inert,
          children: [head, ...retake.findSections(body)],
        });
      }
    }
    return grouped;
  };
}
