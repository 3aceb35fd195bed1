import { dollars, request, run, show, showQuote, wire } from './page.js';

run(async () => {
  const quote = await request('/shop/quote');
  showQuote(quote);
  show({ shipping: dollars(quote.delivery_cents) });
});

wire({
  ask: () => location.assign('/shop/checkout/confirm'),
  order: async () => {
    await request('/shop/orders', {});
    location.assign('/shop/thank-you');
  },
});
