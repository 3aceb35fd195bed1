// Reports what a person does in the window. Clicks and keys are held back, but typing and choosing go through.
{
  const retake = globalThis.__retake;

  const TYPED = 'textarea, input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=reset])';
  let watching = false;
  let holding = false;
  /** @type {HTMLElement | null} */
  let edited = null;

  /** @param {Element | null} element */
  const takesText = (element) =>
    element instanceof HTMLElement && (element.isContentEditable || element.matches(`${TYPED}, select`));

  /** @param {object} gesture */
  function report(gesture) {
    watching = false;
    retake.tell({ gesture });
  }

  function reportEdit() {
    if (!edited) return;
    const id = retake.idOf(edited);
    if (edited instanceof HTMLSelectElement) {
      report({ kind: 'select', id, options: [...edited.selectedOptions].map((option) => option.index) });
    } else report({ kind: 'fill', id, text: 'value' in edited ? edited.value : edited.innerText });
    edited = null;
  }

  /** @param {Event} event */
  function hold(event) {
    event.stopImmediatePropagation();
    event.preventDefault();
  }

  retake.listen('pointerdown', (event) => {
    holding = false;
    const hit = watching && event.isTrusted ? retake.elementAt(event) : null;
    if (!hit || (edited && retake.holds(edited, hit))) return;
    reportEdit();
    if (takesText(hit) || hit.localName === 'option') return;
    holding = true;
    hold(event);
    const control = retake.closest(hit, `${retake.controls}, label`) ?? hit;
    report({ kind: 'click', id: retake.idOf(control), right: event.button === 2 });
  });
  for (const type of ['mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'contextmenu']) {
    retake.listen(type, (event) => holding && event.isTrusted && hold(event));
  }

  retake.listen('keydown', (event) => {
    holding = false;
    if (!watching || !event.isTrusted || /^(Shift|Control|Alt|Meta)$/.test(event.key)) return;
    const focused = retake.focused();
    const ends = /^(Tab|Escape)$/.test(event.key) || (event.key === 'Enter' && focused?.localName === 'input');
    if (takesText(focused) && !ends) return;
    reportEdit();
    hold(event);
    const held = { Control: event.ctrlKey, Alt: event.altKey, Meta: event.metaKey, Shift: event.shiftKey };
    const modifiers = Object.entries(held).flatMap(([name, down]) => (down ? [name] : []));
    const id = focused && focused !== document.body ? retake.idOf(focused) : null;
    report({ kind: 'press', id, key: [...modifiers, event.key === ' ' ? 'Space' : event.key].join('+') });
  });

  retake.listen('input', (event) => {
    const field = retake.focused();
    if (watching && event.isTrusted && takesText(field)) edited = /** @type {HTMLElement} */ (field);
  });
  retake.listen('change', reportEdit);

  retake.watchPerson = (on) => {
    watching = on;
  };
}
