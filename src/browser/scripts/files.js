// Hands files to the page. They are built here, so the browser need not share a disk with retake.
{
  const retake = globalThis.__retake;

  /** @param {Upload[]} files */
  function transferOf(files) {
    const transfer = new DataTransfer();
    for (const { name, type, base64 } of files) {
      const binary = atob(base64);
      const bytes = new Uint8Array(binary.length);
      for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
      transfer.items.add(new File([bytes], name, { type }));
    }
    return transfer;
  }

  /** The file input that a node is, labels or holds. @param {Node} node */
  function inputOf(node) {
    const element = retake.elementOf(node);
    const label = /** @type {HTMLLabelElement | null} */ (retake.closest(element, 'label'));
    const inner = (retake.shadowOf(element) ?? element).querySelectorAll('input[type=file]');
    const candidates = [element, label?.control, inner.length === 1 ? inner[0] : null];
    return /** @type {HTMLInputElement | undefined} */ (candidates.find((one) => one?.matches('input[type=file]')));
  }

  retake.uploadRoute = (id) => {
    const node = retake.need(id);
    return inputOf(node) ? 'input' : retake.closest(node, retake.controls) ? 'control' : 'zone';
  };

  retake.giveFiles = (to, files) => {
    const input = inputOf(typeof to === 'number' ? retake.need(to) : to);
    if (!input) throw 'is no longer a file input';
    if (input.matches(':disabled')) throw 'is disabled';
    if (files.length > 1 && !input.multiple) throw new Error(`it takes one file, and ${files.length} were given`);
    input.files = transferOf(files).files;
    input.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    input.dispatchEvent(new Event('change', { bubbles: true }));
  };

  retake.dropFiles = (id, files) => {
    const zone = retake.elementOf(retake.need(id));
    const { x, y, width, height } = zone.getBoundingClientRect();
    const init = { bubbles: true, cancelable: true, composed: true, clientX: x + width / 2, clientY: y + height / 2 };
    const dataTransfer = transferOf(files);
    const handled = (/** @type {string} */ type) => !zone.dispatchEvent(new DragEvent(type, { ...init, dataTransfer }));
    handled('dragenter');
    const welcome = handled('dragover');
    handled(welcome ? 'drop' : 'dragleave');
    return welcome;
  };
}
