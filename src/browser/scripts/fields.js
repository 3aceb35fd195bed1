// Prepares fields for typing, sets those that take no keys, and scrolls.
{
  const retake = globalThis.__retake;
  const setInputValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value')?.set;

  /** The inputs that are picked rather than typed, each with a value of its form. */
  const PICKED = new Map([
    ['date', '2030-01-31'],
    ['time', '14:30'],
    ['datetime-local', '2030-01-31T14:30'],
    ['month', '2030-01'],
    ['week', '2030-W05'],
    ['color', '#336699'],
    ['range', 'a number on its scale'],
  ]);
  const FIELDS = 'input:not([type=hidden]), textarea, [contenteditable]:not([contenteditable=false])';

  /** The field itself, where the node is a widget around one. @param {number} id */
  function fieldOf(id) {
    const element = /** @type {HTMLElement} */ (retake.elementOf(retake.need(id)));
    if (element.matches(FIELDS) || element.isContentEditable) return element;
    const behind = retake.codeEditors().get(element);
    if (behind) return behind;
    const inner = (retake.shadowOf(element) ?? element).querySelectorAll(`${FIELDS}, [role=slider]`);
    return inner.length === 1 ? /** @type {HTMLElement} */ (inner[0]) : element;
  }

  /** @param {Element} element */
  function hasFocus(element) {
    const focused = retake.focused();
    const editor = focused instanceof HTMLElement && focused.isContentEditable && retake.holds(focused, element);
    return element.isConnected && (editor || retake.holds(element, focused));
  }

  /** @param {HTMLElement} element */
  async function takeFocus(element) {
    if (!hasFocus(element) || !document.hasFocus()) {
      if (window !== top) window.focus();
      element.focus();
      // Masks place the caret just after the focus comes.
      await retake.settle('brief', 50);
    }
    if (!hasFocus(element)) throw element.isConnected ? 'does not take the focus' : 'is no longer on the page';
  }

  /** @param {Element} element */
  const guardKeys = (element) => retake.guard((event) => event.type !== 'pointerdown' && hasFocus(element));

  /** @param {Element} element */
  function announce(element) {
    element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    element.dispatchEvent(new Event('change', { bubbles: true }));
  }

  /** @param {HTMLInputElement} input @param {string} text */
  function checkValue(input, text) {
    const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
    trial.value = text;
    const exact = input.type === 'range' ? text && Number(trial.value) === Number(text) : trial.value || !text;
    if (!exact || (input.type === 'color' && trial.value !== text.toLowerCase())) {
      throw new Error(
        `a ${input.type} field cannot hold "${text}": it takes a value such as ${PICKED.get(input.type)}`,
      );
    }
  }

  /** Masks, code boxes and tag lists act on each key, where other fields only read the result.
   * @param {HTMLElement} field @param {string} text */
  function wantsKeys(field, text) {
    if (!(field instanceof HTMLInputElement) || text.length > 40 || /[^ -~]/.test(text)) return false;
    const hinted = field.getAttributeNames().some((name) => /mask|onkey|aria-autocomplete/.test(name));
    const digits = text.replace(/\D/g, '').length;
    const overflows = field.maxLength >= 0 && field.maxLength < text.length;
    return hinted || overflows || digits * 3 >= text.length || /__/.test(field.value + field.placeholder);
  }

  /** A slider's value: the one it states, or else the figure on its handle or beside its track.
   * @param {HTMLElement} slider */
  function levelOf(slider) {
    if (retake.roleOf(slider, getComputedStyle(slider)) !== 'slider' && !slider.ariaValueNow) return NaN;
    const track = slider.parentElement;
    const near = [slider, track?.nextElementSibling, track?.previousElementSibling];
    const shown = near.map((element) => element?.textContent?.trim().match(/^\D{0,20}?(-?\d+(\.\d+)?)\D{0,5}$/)?.[1]);
    return Number(slider.ariaValueNow ?? shown.find(Boolean));
  }

  /** The row of one-character boxes that a node starts or holds. @param {number} id */
  function codeBoxes(id) {
    const element = retake.elementOf(retake.need(id));
    const isBox = (/** @type {HTMLInputElement} */ input) =>
      input.maxLength === 1 || (input.inputMode === 'numeric' && input.offsetWidth < 1.5 * input.offsetHeight);
    const inputsIn = (/** @type {Element} */ at) =>
      [...at.querySelectorAll('input')].filter((input) => input.checkVisibility());
    if (element instanceof HTMLInputElement && !isBox(element)) return [];
    const row =
      element instanceof HTMLInputElement ? retake.closest(element, (at) => inputsIn(at).length > 3) : element;
    const boxes = row ? inputsIn(row).filter(isBox) : [];
    return boxes.length > 2 && (boxes[0] === element || row === element) ? boxes : [];
  }

  retake.focusBox = async (id, at) => {
    const box = codeBoxes(id)[at];
    if (!box) throw 'has no box for the next character';
    await takeFocus(box);
    box.select();
    guardKeys(box);
  };

  retake.read = (id) => {
    const node = retake.node(id);
    if (!node) return null;
    const element = retake.elementOf(node);
    /** @type {Entry} */
    const entry = { source: element, children: [], role: retake.roleOf(element, getComputedStyle(element)), flags: 0 };
    retake.stateOf(element, entry);
    if (entry.value === undefined && retake.codeEditors().has(element)) {
      Object.assign(entry, { role: 'textbox', kind: 'editor', value: retake.textOfEditor(element) });
    }
    if (!element.checkVisibility()) entry.flags |= retake.flag.hidden;
    return { ...entry, id, source: undefined, children: undefined };
  };

  retake.beginFill = async (id, text) => {
    const boxes = text.length > 1 ? codeBoxes(id).length : 0;
    if (boxes) {
      if ([...text.replace(/[\s-]/g, '')].length > boxes)
        throw new Error(`its ${boxes} boxes cannot hold that many characters`);
      await retake.reach(id, 'field');
      return 'boxes';
    }
    const field = fieldOf(id);
    if (field.matches('.cm-content') || retake.codeEditors().has(retake.elementOf(retake.need(id)))) {
      await retake.reach(id, 'place');
      await takeFocus(field);
      if (field.matches('[readonly], [aria-readonly=true]')) throw 'is read-only';
      return 'editor';
    }
    const input = field instanceof HTMLInputElement ? field : null;
    const plain = input ?? (field instanceof HTMLTextAreaElement ? field : null);
    const stepped = !plain && (field.hasAttribute('aria-valuenow') || !Number.isNaN(levelOf(field)));
    if (input?.matches('[type=checkbox], [type=radio], [type=file], [type=submit], [type=button]')) {
      throw new Error(`a ${input.type} input takes no text`);
    }
    if (!plain && !stepped && !field.isContentEditable) throw 'does not take text';
    if (input && PICKED.has(input.type)) checkValue(input, text);
    if (input?.type === 'number' && Number.isNaN(Number(text))) throw new Error(`a number field cannot hold "${text}"`);
    await retake.reach(id, 'field');
    if (field.matches(':disabled')) throw 'is disabled';
    // Some fields are read-only until they have the focus.
    await takeFocus(field);
    if (plain?.readOnly || field.ariaReadOnly === 'true') throw 'is read-only';
    if (input && PICKED.has(input.type)) return 'value';
    if (stepped) return 'arrows';
    if (plain) {
      if (!text && !plain.value && !plain.validity.badInput) return 'done';
      plain.select();
    } else {
      getSelection()?.selectAllChildren(field);
      // An editor keeps its own selection, and learns of this one from an event.
      await retake.frames(1);
      await retake.settle('brief', 50);
    }
    guardKeys(field);
    return wantsKeys(field, text) ? 'keys' : plain ? 'text' : 'paste';
  };

  retake.focus = async (id) => {
    const node = retake.need(id);
    const focusable = retake.closest(fieldOf(id), `${retake.controls}, ${FIELDS}, [tabindex], body`);
    if (!retake.boxesOf(node).length) throw 'is not visible';
    if (focusable?.matches(':disabled, [aria-disabled=true]')) throw 'is disabled';
    const element = /** @type {HTMLElement} */ (focusable ?? document.body);
    if (element === document.body && !element.isContentEditable) {
      /** @type {HTMLElement | null} */ (retake.focused())?.blur();
    }
    await takeFocus(element);
    guardKeys(element);
  };

  retake.setValue = (id, text) => {
    const field = fieldOf(id);
    // React shadows the setter to notice changes, and ignores one that it has seen made.
    setInputValue?.call(field, text);
    announce(field);
  };

  retake.level = (id) => levelOf(fieldOf(id));

  retake.choose = (id, indexes) => {
    const select = retake.need(id);
    if (!(select instanceof HTMLSelectElement)) throw new Error('it is not a select');
    if (indexes.length > 1 && !select.multiple) throw new Error('it takes only one option');
    for (const option of indexes.map((index) => select.options[index])) {
      if (!option) throw 'no longer has that option';
      if (option.matches(':disabled')) throw `has the option "${option.label}" disabled`;
    }
    select.focus();
    select.selectedIndex = -1;
    for (const index of indexes) select.options[index].selected = true;
    announce(select);
  };

  retake.scroll = async (id, way) => {
    const element = id === null ? null : retake.elementOf(retake.need(id));
    const sideways = way === 'left' || way === 'right';
    const page = document.scrollingElement ?? document.documentElement;
    const overflows = (/** @type {Element} */ at) =>
      sideways ? at.scrollWidth > at.clientWidth + 1 : at.scrollHeight > at.clientHeight + 1;
    const scrolls = (/** @type {Element} */ at) =>
      overflows(at) && /auto|scroll/.test(getComputedStyle(at)[sideways ? 'overflowX' : 'overflowY']);
    const largestIn = (/** @type {Element} */ outer) =>
      [outer, ...outer.querySelectorAll('*')]
        .filter(scrolls)
        .sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];
    if (way === 'intoview') element?.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
    else {
      const near = element && (scrolls(element) ? element : (largestIn(element) ?? retake.closest(element, scrolls)));
      // An app that fills the window scrolls a box in place of the page.
      const found = near ?? (overflows(page) ? page : (largestIn(page) ?? page));
      const box = found === document.body && overflows(page) ? page : found;
      if (box !== page) box.scrollIntoView({ block: 'nearest', behavior: 'instant' });
      const screenful = 0.8 * (sideways ? box.clientWidth : box.clientHeight);
      const distance = way === 'top' || way === 'bottom' ? box.scrollHeight : screenful;
      const by = /^(up|left|top)$/.test(way) ? -distance : distance;
      box.scrollBy({ [sideways ? 'left' : 'top']: by, behavior: 'instant' });
    }
    // Scroll events come with the next frame, and observers report after it.
    await retake.frames(2);
  };
}
