// Stands in for the inputs that WebDriver BiDi cannot send: text inserted at once, and an HTML drag that drops.
{
  const retake = globalThis.__retake;
  const spreads = { bubbles: true, cancelable: true, composed: true };

  retake.insertText = (data) => {
    // Editors take the text from this event, which `execCommand` does not send.
    const event = new InputEvent('beforeinput', { ...spreads, inputType: 'insertText', data });
    if (retake.admits(event) && retake.focused()?.dispatchEvent(event)) document.execCommand('insertText', false, data);
  };

  let carrying = false;
  /** @type {{ source: EventTarget, data: DataTransfer, over: Element | null, welcome: boolean } | null} */
  let drag = null;

  /** Says whether the page cancelled the event.
   * @param {EventTarget} target @param {string} type @param {DataTransfer} dataTransfer @param {Point} point */
  function send(target, type, dataTransfer, { x, y }) {
    const event = new DragEvent(type, { ...spreads, view: window, clientX: x, clientY: y, screenX: x, screenY: y });
    // Given to the constructor, it would be copied and locked.
    Object.defineProperty(event, 'dataTransfer', { value: dataTransfer });
    return !target.dispatchEvent(event);
  }

  retake.listen('dragstart', (event) => {
    if (!carrying || !event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const [source] = event.composedPath();
    const data = new DataTransfer();
    // A link or a picture brings its address.
    for (const type of event.dataTransfer?.types ?? []) {
      if (/^text\/[a-z-]+$/.test(type)) data.setData(type, event.dataTransfer?.getData(type) ?? '');
    }
    if (send(source, 'dragstart', data, event)) return;
    drag = { source, data, over: null, welcome: false };
    retake.tell({ dragging: true });
  });
  // The button is still down, which a page is not told in a real drag.
  for (const type of ['pointermove', 'mousemove', 'pointerup', 'mouseup', 'click']) {
    retake.listen(type, (event) => {
      if (!drag || !event.isTrusted) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }

  retake.carryDrags = (on) => {
    carrying = on;
    drag = null;
  };

  retake.dragTo = (phase, point) => {
    const hit = retake.elementAt(point);
    if (!drag || hit?.matches('iframe, frame')) throw new Error('an HTML drag in or into a frame needs Chromium');
    const { source, data, over } = drag;
    if (phase === 'Drop' || phase === 'Cancel') {
      const drops = phase === 'Drop' && drag.welcome;
      if (!drops) data.dropEffect = 'none';
      if (over) send(over, drops ? 'drop' : 'dragleave', data, point);
      send(source, 'dragend', data, point);
      return;
    }
    send(source, 'drag', data, point);
    if (hit !== over) {
      if (hit) send(hit, 'dragenter', data, point);
      if (over) send(over, 'dragleave', data, point);
    }
    drag.over = hit;
    data.dropEffect = 'move';
    // A page can also refuse a drop by its effect.
    drag.welcome = hit !== null && send(hit, 'dragover', data, point) && `${data.dropEffect}` !== 'none';
  };
}
