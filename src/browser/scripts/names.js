// What an element is called: its accessible name, or else the nearest honest description.
{
  const retake = globalThis.__retake;

  /** @param {string | null | undefined} text */
  const squeeze = (text) =>
    (text ?? '')
      .replace(/[\ue000-\uf8ff]/g, '')
      .replace(/\s+/g, ' ')
      .trim();

  const namedByContent = new Set(
    'button link heading tab option menuitem menuitemcheckbox menuitemradio treeitem checkbox radio switch clickable tooltip columnheader label'.split(
      ' ',
    ),
  );
  const fields = new Set('textbox searchbox combobox listbox spinbutton slider'.split(' '));
  const toggles = new Set('checkbox radio switch'.split(' '));
  // What these hold is their value or their pop-up, and no part of the name of what is around them.
  const unread = 'script, style, select, textarea, input, [role=menu], [role=listbox], [role=group], [role=tooltip]';

  /**
   * @param {Node} node
   * @param {boolean} [decorations] Also read what is hidden from screen readers.
   * @returns {string}
   */
  function content(node, decorations) {
    let text = '';
    for (const child of Array.from(retake.childrenOf(node))) {
      if (child instanceof Text) text += child.data;
      if (!(child instanceof Element) || child.matches(unread)) continue;
      if (!decorations && child.ariaHidden === 'true') continue;
      const style = getComputedStyle(child);
      if (style.display === 'none') continue;
      const label = child.ariaLabel || child.getAttribute('alt');
      const inner = label || content(child, decorations);
      const flows = /^(inline|contents)$/.test(style.display) && !label && child.localName !== 'br';
      text += flows ? inner : ` ${inner} `;
      if (text.length > 400) break;
    }
    return text;
  }

  retake.nameOf = (element, role) => {
    const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
    const root = /** @type {Document} */ (element.getRootNode());
    // A select-like widget often lists itself, to have its value read out.
    const sources = ids.map((id) => root.getElementById(id));
    const outside = sources.filter((source) => source && !(fields.has(role) && element.contains(source)));
    let name = squeeze(outside.map((source) => source && (source.ariaLabel || content(source))).join(' '));
    name ||= squeeze(element.ariaLabel);
    // Asking for them searches the whole document, which takes seconds for a long table of buttons.
    const labels = element.id || element.closest('label') ? /** @type {HTMLInputElement} */ (element).labels : null;
    // Later labels are hints and error messages, which come and go.
    if (labels instanceof NodeList) name ||= [...labels].map((label) => squeeze(content(label))).find(Boolean) ?? '';
    if (element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type)) {
      name ||= squeeze(element.value) || { submit: 'Submit', reset: 'Reset' }[element.type] || '';
    }
    name ||= squeeze(element.getAttribute('alt'));
    if (/^(group|table|figure)$/.test(role)) {
      const heading = element.querySelector(':scope > :is(legend, caption, figcaption)');
      if (heading) name ||= squeeze(content(heading));
      const [top] = element instanceof HTMLTableElement ? element.rows : [];
      if (top?.cells.length === 1 && top.cells[0].localName === 'th') name ||= squeeze(content(top));
    }
    if (namedByContent.has(role)) name ||= squeeze(content(element)) || squeeze(content(element, true));
    name ||= squeeze(element.getAttribute('title'));
    return name || squeeze(element.getAttribute('placeholder') ?? element.ariaPlaceholder);
  };

  const aliasAttributes =
    /^(placeholder|title|id|name|data-test-?id|data-(\w+-)*(tooltip|title|placeholder)(-content)?)$/;

  retake.aliasesOf = (element) =>
    element
      .getAttributeNames()
      .filter((name) => aliasAttributes.test(name))
      .map((name) => squeeze(element.getAttribute(name)))
      .filter(Boolean);

  /** @type {Map<string, string>} */
  const wordCache = new Map();

  /** @param {string} text */
  function words(text) {
    let found = wordCache.get(text);
    if (found === undefined) {
      // Utility and generated classes say nothing about what an element is.
      const tokens = text.split(/\s+/).filter((token) => !/[:[]|^(css|sc|tw)-/.test(token));
      const parts = tokens.flatMap((token) => token.split(/[^a-zA-Z0-9]+|(?<=[a-z])(?=[A-Z])/));
      found = [...new Set(parts.filter((part) => /^[a-z]{2,}$/i.test(part)))].slice(0, 16).join(' ').toLowerCase();
      if (wordCache.size > 5000) wordCache.clear();
      wordCache.set(text, found);
    }
    return found;
  }

  retake.marksOf = (element) => {
    const tag = /-|^(header|footer)$/.test(element.localName) ? element.localName : '';
    const attribute = (/** @type {string} */ name) => element.getAttribute(name) ?? '';
    return words(`${attribute('class')} ${attribute('id')} ${attribute('data-testid')} ${tag}`);
  };

  const styling = new Set(
    `btn button icon icons ico fa fas far fab fw solid regular bi mdi glyphicon octicon lucide feather material svg img png
    gif ui js el ant anticon mui root sm md lg xs xl small large mini tiny medium size primary secondary default basic
    outline outlined link text pull left right flex inline item active only rounded muted hover focus`.split(/\s+/),
  );

  /** @param {Element} element */
  function iconWords(element) {
    const icons = [element, ...[...element.querySelectorAll('i, svg, use, img, span')].slice(0, 4)];
    return icons.map((icon) => {
      const file = icon.matches('use, img') ? (icon.getAttribute('href') ?? icon.getAttribute('src')) : '';
      const named = `${icon.getAttribute('data-icon') ?? ''} ${file?.startsWith('data:') ? '' : (file?.split(/[/#]/).pop() ?? '')}`;
      return `${words(named)} ${retake.marksOf(icon)}`.split(' ').filter((word) => word && !styling.has(word));
    });
  }

  /** @param {Element} element */
  function glyph(element) {
    const drawn = ['::before', '::after'].map((part) => getComputedStyle(element, part).content.match(/^"(.*?)"/)?.[1]);
    return squeeze(drawn.join(''));
  }

  // Icons say more than an id does, and both outlast a change of glyph.
  retake.describe = (element, entry) => {
    if (entry.name && !element.querySelector('i, svg, img, span:empty')) return;
    const [own, ...inner] = iconWords(element);
    const icon = [...new Set(inner.flat())];
    entry.marks = [entry.marks, ...icon].join(' ').trim();
    if (entry.name) return;
    const drawn = glyph(element);
    if (drawn) (entry.aliases ??= []).push(drawn);
    const tip = element.getAttributeNames().find((name) => /^data-.*(tooltip|title)/.test(name));
    const told = squeeze(tip ? element.getAttribute(tip) : element.querySelector('[title]')?.getAttribute('title'));
    const hint = told || (icon.length ? icon : own).slice(0, 4).join(' ');
    entry.name = hint || drawn;
    if (entry.name) entry.named_by = hint ? 'hint' : 'glyph';
  };

  /** @param {Element} field */
  function columnHeading(field) {
    const gridCell = field.closest('[role=gridcell]:not(td)');
    if (gridCell) {
      const cells = [...(gridCell.closest('[role=row]')?.querySelectorAll('[role=gridcell]') ?? [])];
      const heading = gridCell.closest('[role=grid]')?.querySelectorAll('[role=columnheader]')[cells.indexOf(gridCell)];
      return heading ? squeeze(content(heading)) : '';
    }
    const cell = field.closest('td');
    const heading = cell?.closest('table')?.rows[0]?.cells[cell.cellIndex];
    const headed = heading?.localName === 'th' && !heading.parentElement?.querySelector(':scope > td');
    return headed ? squeeze(content(heading)) : '';
  }

  /**
   * The line of text next to a control, going one way, unless another field is nearer.
   * @param {Entry[]} entries @param {number} at @param {1 | -1} way
   */
  function beside(entries, at, way) {
    const { hidden, break: newLine } = retake.flag;
    const field = /** @type {Element} */ (entries[at].source);
    const runs = [];
    for (let next = at + way; entries[next] && Math.abs(next - at) < 14; next += way) {
      const { role, flags, source, name = '' } = entries[next];
      if (flags & hidden || source.contains(field) || field.contains(source)) continue;
      if (fields.has(role) || toggles.has(role)) break;
      if (role !== 'text') continue;
      // A checkbox may go by the link in its row. Otherwise the text of another control is that control's.
      const owner = source.parentElement?.closest(`${retake.controls}, [role=menu], nav`);
      if (owner && !owner.contains(field) && !(toggles.has(entries[at].role) && owner.localName === 'a')) break;
      if (way > 0 && runs.length && flags & newLine) break;
      const record = field.closest('tr, li, form');
      if (record && !record.contains(source)) break;
      runs.push(name);
      if (way < 0 && flags & newLine) break;
    }
    const line = squeeze((way < 0 ? runs.reverse() : runs).join(''));
    return line.length <= 100 ? line : '';
  }

  /** A label that stands before a widget but is tied to nothing that can be seen.
   * @param {Entry[]} entries @param {number} at */
  function looseLabel(entries, at) {
    const field = /** @type {Element} */ (entries[at].source);
    for (let before = at - 1; before > 0 && at - before < 40; before--) {
      const { role, flags, source, name } = entries[before];
      if (flags & retake.flag.hidden || source.contains(field)) continue;
      if (fields.has(role) || toggles.has(role) || role === 'heading') break;
      if (role === 'label') return source.parentElement?.contains(field) ? name : '';
    }
    return '';
  }

  retake.caption = (entries) => {
    entries.forEach((entry, at) => {
      const toggle = toggles.has(entry.role);
      if (!toggle && !fields.has(entry.role) && entry.kind !== 'file') return;
      if (entry.role === 'listbox' && entry.kind !== 'select') return;
      const field = /** @type {HTMLInputElement} */ (entry.source);
      const placeholder = squeeze(field.getAttribute('placeholder'));
      const later = [...(field.labels ?? [])].slice(field.ariaLabel ? 0 : 1).map((label) => squeeze(content(label)));
      if (later.length) (entry.aliases ??= []).push(...later.filter(Boolean));
      if (field.labels?.length && entry.name && !field.ariaLabel) return;
      if (entry.name && entry.name !== placeholder && !field.closest('td') && entry.role !== 'combobox') return;
      const caption =
        columnHeading(field) || (toggle ? beside(entries, at, 1) : looseLabel(entries, at)) || beside(entries, at, -1);
      // A script-made list with no caption goes by what it shows, as a menu button does.
      const shown = entry.role === 'combobox' && !field.matches('input, select') && squeeze(content(field));
      if (entry.name) {
        if (caption) (entry.aliases ??= []).push(caption);
      } else if (caption) Object.assign(entry, { name: caption, named_by: 'caption' });
      else if (shown) Object.assign(entry, { name: shown, named_by: 'caption' });
      else retake.describe(field, entry);
    });
  };
}
