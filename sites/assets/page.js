// What the pages of both sites share.

/** @param {string} id */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found;
}

/**
 * Sets the text of elements, by id.
 * @param {Record<string, string>} texts
 */
export function show(texts) {
  for (const [id, text] of Object.entries(texts)) element(id).textContent = text;
}

/** @param {string} id */
export const valueOf = (id) => /** @type {HTMLInputElement | null} */ (document.getElementById(id))?.value ?? '';

/** @param {string} name */
export const inEdition = (name) => (document.body.dataset.edition ?? '').split(' ').includes(name);

/** @param {number} cents */
export const dollars = (cents) => `${cents < 0 ? '-' : ''}$${(Math.abs(cents) / 100).toFixed(cents % 100 ? 2 : 0)}`;

/** @param {{subtotal_cents: number, discount_cents: number, total_cents: number}} quote */
export function showQuote({ subtotal_cents, discount_cents, total_cents }) {
  show({ subtotal: dollars(subtotal_cents), discount: dollars(discount_cents), total: dollars(total_cents) });
}

/**
 * Gets JSON, or posts it when there is a body. A refusal is thrown with the server's message.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function request(path, body) {
  const post = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(path, body && post);
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

let queue = Promise.resolve();

/**
 * Runs tasks one after another, so that a slow answer never overwrites a newer one. Failures go to the alert.
 * @param {() => unknown} task
 */
export function run(task) {
  queue = queue.then(async () => {
    show({ alert: '' });
    try {
      await task();
    } catch (error) {
      show({ alert: /** @type {Error} */ (error).message });
    }
  });
}

/**
 * Gives each control with a `data-action` its behaviour.
 * @param {Record<string, () => unknown>} actions
 */
export function wire(actions) {
  for (const control of document.querySelectorAll('[data-action]')) {
    control.addEventListener('click', (event) => {
      event.preventDefault();
      const action = actions[control.getAttribute('data-action') ?? ''];
      if (action) run(action);
    });
  }
}
