// Code editors draw their text themselves, and take keys through a field that nobody sees.
{
  const retake = globalThis.__retake;

  const FRAMES = '.CodeMirror, .ace_editor, .monaco-editor';
  const INPUTS = 'textarea:not([aria-hidden=true], [tabindex="-1"]), .native-edit-context';

  /** The box that shows what a tiny or transparent field is given. @param {Element} input */
  function frameOf(input) {
    const known = input.closest(FRAMES);
    if (known) return known;
    if (!input.checkVisibility({ visibilityProperty: true }) || !input.parentElement) return null;
    const [own, outer] = [input, input.parentElement].map((element) => element.getBoundingClientRect());
    const cut = outer.height <= 2 && getComputedStyle(input.parentElement).overflow === 'hidden';
    const clear = own.width < 20 && getComputedStyle(input).opacity === '0';
    if (!cut && !clear && own.width > 2 && own.height > 2) return null;
    const frame = retake.closest(input.parentElement, (at) => at.clientWidth >= 40 && at.clientHeight >= 16);
    return frame && frame !== document.body && frame.querySelectorAll(retake.controls).length === 1 ? frame : null;
  }

  retake.codeEditors = () => {
    const editors = new Map();
    for (const input of retake.roots().flatMap((root) => [...root.querySelectorAll(INPUTS)])) {
      const frame = frameOf(input);
      if (frame && !editors.has(frame)) editors.set(frame, input);
    }
    return editors;
  };

  // Each draws only the lines in view, so its own model is asked first.
  retake.textOfEditor = (element) => {
    const it = /** @type {any} */ (element);
    const monaco = Reflect.get(globalThis, 'monaco')?.editor?.getEditors?.() ?? [];
    const model = it.CodeMirror ?? it.env?.editor ?? monaco.find((/** @type {any} */ one) => one.getDomNode() === it);
    const state = (it.cmTile?.root ?? it.cmView?.rootView ?? it.cmView)?.view?.state;
    const drawn = element.querySelector('.view-lines, .ace_text-layer') ?? element;
    return model?.getValue?.() ?? state?.doc?.toString() ?? /** @type {HTMLElement} */ (drawn).innerText.trim();
  };

  retake.nameOfEditor = (frame, input) => {
    // An editor that replaces a textarea leaves it the label.
    const replaced = frame.previousElementSibling?.matches('textarea') ? frame.previousElementSibling : null;
    const names = [frame, replaced, frame.parentElement?.matches('[aria-label]') ? frame.parentElement : null, input];
    return names.map((element) => (element ? retake.nameOf(element, 'textbox') : '')).find(Boolean) ?? '';
  };
}
