// Gives each context a clipboard of its own. The browser has one for all, which would carry text between scenarios.
{
  const retake = globalThis.__retake;
  const { setData } = DataTransfer.prototype;

  /** What the driver is about to paste, and so is putting on the browser's clipboard.
   * @type {{ text: string, loading: boolean, arrived: boolean } | null} */
  let own = null;
  /** @type {DataTransfer | null} */
  let copying = null;
  /** @type {((text: string) => void)[]} */
  const readers = [];

  function selected() {
    const field = retake.focused();
    const typed = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    return (typed && field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0)) || `${getSelection()}`;
  }

  for (const type of /** @type {const} */ (['copy', 'cut'])) {
    retake.listen(type, (event) => {
      if (own?.loading) {
        event.clipboardData?.setData('text/plain', own.text);
        event.preventDefault();
        event.stopImmediatePropagation();
      } else if (event.isTrusted) {
        copying = event.clipboardData;
        if (selected()) retake.tell({ copied: selected() });
      }
    });
  }
  DataTransfer.prototype.setData = function (/** @type {string} */ format, /** @type {string} */ text) {
    if (this === copying && /^text(\/plain)?$/i.test(format)) retake.tell({ copied: `${text}` });
    setData.call(this, format, text);
  };

  retake.listen('paste', (event) => {
    if (!own || !event.isTrusted) return;
    const lines = (/** @type {string} */ text) => text.replace(/\r\n/g, '\n');
    own.arrived = lines(event.clipboardData?.getData('text/plain') ?? '') === lines(own.text);
    if (own.arrived) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  });

  retake.loadClipboard = (text) => {
    const field = retake.focused();
    // Nothing can be copied while a password field has the focus.
    const secret = field instanceof HTMLInputElement && field.type === 'password' ? field : null;
    own = { text, loading: true, arrived: false };
    if (secret) secret.type = 'text';
    document.execCommand('copy');
    if (secret) secret.type = 'password';
    own.loading = false;
  };
  retake.pasted = () => {
    const arrived = own?.arrived ?? true;
    own = null;
    return arrived;
  };

  retake.selectText = (id) => {
    const node = retake.need(id);
    if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) {
      node.focus();
      node.select();
    } else {
      /** @type {HTMLElement | null} */ (retake.focused())?.blur();
      const range = document.createRange();
      range.selectNodeContents(node);
      getSelection()?.removeAllRanges();
      getSelection()?.addRange(range);
    }
    if (!selected().trim()) throw 'has no text that can be selected';
  };

  retake.giveClipboard = (text) => readers.splice(0).forEach((give) => give(text));
  if (globalThis.Clipboard) {
    /** @returns {Promise<string>} */
    const readText = () =>
      new Promise((give) => {
        readers.push(give);
        retake.tell({ wantsClipboard: true });
      });
    Object.assign(Clipboard.prototype, {
      readText,
      read: async () => [new ClipboardItem({ 'text/plain': new Blob([await readText()], { type: 'text/plain' }) })],
      writeText: async (/** @type {unknown} */ text) => retake.tell({ copied: `${text}` }),
      async write(/** @type {ClipboardItem[]} */ [item]) {
        const text = item?.types.includes('text/plain') ? await (await item.getType('text/plain')).text() : '';
        retake.tell({ copied: text });
      },
    });
  }
}
