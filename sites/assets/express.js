import { dollars, element, inEdition, request, run, show, showQuote, valueOf, wire } from './page.js';

const form = /** @type {HTMLFormElement} */ (element('options'));

/** @type {{cart_id?: string, revision?: number, promotion_code?: string | null}} */
let cart = {};

function choices() {
  const data = new FormData(form);
  return {
    sku: 'dress',
    size: data.get('size'),
    delivery: data.get('delivery'),
    membership: data.has('membership'),
    gift_wrap: data.has('gift_wrap'),
  };
}

async function update(code = cart.promotion_code ?? undefined) {
  show({ status: '' });
  cart = await request('/shop/express/cart', { ...choices(), promotion_code: code });
  showQuote(await request('/shop/express/quote'));
}

/** The code to send with the order. Three editions lose it here, after the quote has counted it. */
function promotionCode() {
  const { delivery, gift_wrap } = choices();
  if (!cart.promotion_code) return undefined;
  if (inEdition('promotion-dropped') && delivery === 'collection') return undefined;
  if (inEdition('promotion-null') && delivery === 'collection') return null;
  if (inEdition('two-of-four') && gift_wrap) return undefined;
  return cart.promotion_code;
}

form.addEventListener('change', ({ target }) => {
  if (target !== element('code')) run(update);
});

wire({
  apply: async () => {
    if (!valueOf('code').trim()) throw new Error('Enter a code');
    await update(valueOf('code'));
    show({ status: 'Code applied' });
  },
  save: async () => {
    const body = { cart_id: cart.cart_id, revision: cart.revision, ...choices(), promotion_code: promotionCode() };
    const order = await request('/shop/express/orders', body);
    show({ status: 'Order saved', 'order-number': order.order_id, 'saved-total': dollars(order.total_cents) });
    element('saved').hidden = false;
  },
});

run(update);
