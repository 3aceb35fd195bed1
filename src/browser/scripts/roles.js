// What an element is, and what state it is in.
{
  const retake = globalThis.__retake;

  // The same order as `Flag` in page/snapshot.rs.
  const flagNames = `hidden break checked disabled selected expanded collapsed required invalid focused readonly
    struck multiple modal draggable scrollable submit picked inert floating checkable busy captions footer`.split(
    /\s+/,
  );
  const flag = (retake.flag = /** @type {Record<FlagName, number>} */ (
    Object.fromEntries(flagNames.map((name, bit) => [name, 1 << bit]))
  ));

  // The DOM cannot be asked for listeners or closed shadow roots, so note them as they are made.
  /** @type {WeakSet<EventTarget>} */
  const listeners = new WeakSet();
  const clickEvents = new Set(['click', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'dblclick']);
  const addEventListener = EventTarget.prototype.addEventListener;
  /** @param {Parameters<EventTarget['addEventListener']>} parameters */
  EventTarget.prototype.addEventListener = function (...parameters) {
    if (this instanceof Element && clickEvents.has(parameters[0])) listeners.add(this);
    return addEventListener.apply(this, parameters);
  };
  /** @type {WeakMap<Element, ShadowRoot>} */
  const shadows = new WeakMap();
  const attachShadow = Element.prototype.attachShadow;
  /** @param {ShadowRootInit} options */
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadows.set(this, root);
    return root;
  };

  retake.listens = (element) => listeners.has(element) || Boolean(/** @type {HTMLElement} */ (element).onclick);
  retake.shadowOf = (element) => element.shadowRoot ?? shadows.get(element) ?? null;
  retake.childrenOf = (node) => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length ? assigned : ((node instanceof Element && retake.shadowOf(node)) || node).childNodes;
  };

  /** @param {Record<string, string>} lists @returns {Map<string, string>} */
  const invert = (lists) =>
    new Map(Object.entries(lists).flatMap(([role, keys]) => keys.split(' ').map((key) => [key, role])));
  const byTag = invert({
    article: 'article',
    button: 'button summary',
    cell: 'td',
    complementary: 'aside',
    definition: 'dd',
    dialog: 'dialog',
    figure: 'figure',
    form: 'form',
    frame: 'iframe frame',
    group: 'fieldset details',
    heading: 'h1 h2 h3 h4 h5 h6',
    img: 'img',
    label: 'label',
    list: 'ul ol menu',
    listitem: 'li',
    main: 'main',
    navigation: 'nav',
    paragraph: 'p',
    progressbar: 'progress meter',
    row: 'tr',
    search: 'search',
    status: 'output',
    table: 'table',
    term: 'dt',
    textbox: 'textarea',
  });
  const byInputType = invert({
    button: 'button submit reset image file',
    checkbox: 'checkbox',
    radio: 'radio',
    searchbox: 'search',
    slider: 'range',
    spinbutton: 'number',
  });

  retake.roleOf = (element, style) => {
    const tag = element.localName;
    if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
    if (byTag.get(tag) === 'frame') return 'frame';
    const stated = element.getAttribute('role')?.trim().split(' ')[0].toLowerCase();
    if (stated && /^[a-z-]+$/.test(stated) && !/^(none|presentation|generic|text|document|rowgroup)$/.test(stated)) {
      return stated === 'image' ? 'img' : stated;
    }
    if (element instanceof HTMLInputElement) return byInputType.get(element.type) ?? 'textbox';
    if (element instanceof HTMLElement && element.isContentEditable) return 'textbox';
    // Older sliders have no role, only a handle that takes the focus.
    if (element.matches('[tabindex]:is([class*=slider-handle], [class*=slider-thumb])')) return 'slider';
    if (tag === 'a') return element.hasAttribute('href') || style.cursor === 'pointer' ? 'link' : 'generic';
    if (stated) return 'generic';
    if (tag === 'th') {
      const headsColumn = element.closest('thead, [scope=col]') || !element.parentElement?.querySelector(':scope > td');
      return headsColumn ? 'columnheader' : 'rowheader';
    }
    if (tag === 'section') return element.matches('[aria-label], [aria-labelledby]') ? 'region' : 'generic';
    if (tag === 'header' || tag === 'footer') {
      const ofPage = !element.closest('article, aside, main, nav, section, dialog');
      return ofPage ? (tag === 'header' ? 'banner' : 'contentinfo') : 'generic';
    }
    return byTag.get(tag) ?? 'generic';
  };

  const constraintNames = ['name', 'min', 'max', 'step', 'minlength', 'maxlength', 'pattern', 'autocomplete'];

  /** @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} field @param {Entry} entry */
  function readField(field, entry) {
    if (field instanceof HTMLSelectElement) {
      entry.options = [...field.options].map(({ label, value, selected, disabled }) => ({
        label,
        value,
        selected,
        disabled,
      }));
      entry.value = [...field.selectedOptions].map((option) => option.label).join(', ');
    } else if (field instanceof HTMLInputElement) {
      entry.kind = field.type;
      if (field.checked) entry.flags |= flag.checked;
      if (field.files) entry.value = [...field.files].map((file) => file.name).join(', ');
      else if (!/^(button|submit|reset|image|checkbox|radio)$/.test(field.type)) entry.value = field.value;
    } else entry.value = field.value;
    if (field.required) entry.flags |= flag.required;
    if ('readOnly' in field && field.readOnly) entry.flags |= flag.readonly;
    if ('multiple' in field && field.multiple) entry.flags |= flag.multiple;
    if (field.matches(':user-invalid')) entry.flags |= flag.invalid;
    if (field.form?.noValidate) (entry.constraints ??= {}).novalidate = '';
    for (const name of constraintNames) {
      const value = field.getAttribute(name);
      if (value !== null) (entry.constraints ??= {})[name] = value;
    }
  }

  /** @type {Record<string, number | undefined>} */
  const byAttribute = {
    'aria-checked': flag.checked,
    'aria-pressed': flag.checked,
    'aria-selected': flag.selected,
    'aria-current': flag.selected,
    'aria-disabled': flag.disabled,
    'aria-expanded': flag.expanded,
    'aria-required': flag.required,
    'aria-invalid': flag.invalid,
    'aria-readonly': flag.readonly,
    'aria-multiselectable': flag.multiple,
    'aria-busy': flag.busy,
    draggable: flag.draggable,
  };

  /** What the page, and the browser, show about a field. @param {Element} element */
  function descriptionOf(element) {
    const root = /** @type {Document} */ (element.getRootNode());
    const ids = ['aria-describedby', 'aria-errormessage'].flatMap(
      (name) => element.getAttribute(name)?.split(/\s+/) ?? [],
    );
    const notes = [...new Set(ids)].map((id) => root.getElementById(id));
    const shown = notes.map((note) => (note?.checkVisibility({ visibilityProperty: true }) ? note.innerText : ''));
    const field = /** @type {HTMLInputElement} */ (element);
    if (element.matches(':user-invalid') && !field.form?.noValidate) shown.push(field.validationMessage);
    return shown.filter(Boolean).join('\n');
  }

  /** @param {Element} element @param {Entry} entry */
  function placeInTable(element, entry) {
    if (entry.role === 'row') {
      const part = element.parentElement?.localName;
      entry.flags |= part === 'thead' ? flag.captions : part === 'tfoot' ? flag.footer : 0;
      return;
    }
    const cell = /** @type {HTMLTableCellElement} */ (element);
    const left = () =>
      (cell.parentElement?.parentElement?.childElementCount ?? 1) -
      /** @type {HTMLTableRowElement} */ (cell.parentElement).sectionRowIndex;
    // A span ends with its section, and 0 reaches that far.
    const down =
      cell.rowSpan === 1
        ? 1
        : cell.rowSpan === undefined
          ? Number(cell.ariaRowSpan)
          : Math.min(cell.rowSpan || Infinity, left());
    const span = [down, cell.colSpan ?? Number(cell.ariaColSpan)].map((count) =>
      Math.min(Math.max(Math.trunc(count) || 1, 1), 1000),
    );
    if (span[0] > 1 || span[1] > 1) entry.span = span;
  }

  retake.stateOf = (element, entry) => {
    entry.kind = element.localName;
    for (const name of element.getAttributeNames()) {
      const bit = byAttribute[name];
      if (name === 'aria-checked' || name === 'aria-pressed') entry.flags |= flag.checkable;
      if (bit && !/^(false|mixed|)$/.test(element.getAttribute(name) ?? '')) entry.flags |= bit;
      const opens = name === 'aria-expanded' || (name === 'aria-haspopup' && element.ariaHasPopup !== 'false');
      if (opens && element.ariaExpanded !== 'true') entry.flags |= flag.collapsed;
    }
    if (entry.role === 'generic') return;
    if (/^(row|cell|gridcell|rowheader|columnheader)$/.test(entry.role)) placeInTable(element, entry);
    else if (element.matches('[aria-describedby], [aria-errormessage], :user-invalid'))
      entry.description = descriptionOf(element);
    if (/^(link|button|tab|menuitem|option)$/.test(entry.role) && element.matches('.disabled, li.disabled > *'))
      entry.flags |= flag.disabled;
    if (element.matches(':disabled')) entry.flags |= flag.disabled;
    if (/** @type {Document} */ (element.getRootNode()).activeElement === element) entry.flags |= flag.focused;
    if (element.localName === 'summary') {
      entry.flags |= element.parentElement?.hasAttribute('open') ? flag.expanded : flag.collapsed;
    }
    if (element instanceof HTMLAnchorElement && element.hasAttribute('href')) {
      // An empty address, like "#", is a script's, and two such links do different things.
      entry.href = element.getAttribute('href') ? element.href : `${element.href}#`;
    }
    if (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) {
      if (element.form && /^(submit|image)$/.test(element.type)) {
        entry.flags |= flag.submit;
        const own = `${element.name && `${element.name}=${element.value}`} ${element.getAttribute('formaction') ?? ''}`;
        if (own.trim()) (entry.constraints ??= {}).sends = own;
      }
    }
    if (
      element instanceof HTMLInputElement ||
      element instanceof HTMLTextAreaElement ||
      element instanceof HTMLSelectElement
    ) {
      readField(element, entry);
    } else if (element instanceof HTMLElement && element.isContentEditable) {
      entry.kind = 'editor';
      entry.value = retake.textOfEditor(element);
    } else if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
      entry.value = String(element.value);
    } else if (element.ariaValueNow !== null) entry.value = element.ariaValueNow;
  };
}
