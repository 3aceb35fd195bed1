import { element, inEdition, request, show, valueOf, wire } from './page.js';

/** @param {string} id */
const open = (id) => /** @type {HTMLDialogElement} */ (element(id)).showModal();
const closeDialogs = () => document.querySelectorAll('dialog').forEach((dialog) => dialog.close());
const cash = () => ({ amount: valueOf('amount'), reference: valueOf('reference') });

/**
 * @param {string} path
 * @param {object} body
 */
async function send(path, body = {}) {
  closeDialogs();
  show({ status: '' });
  const reply = await request(`/atm/${path}`, body);
  show({ status: reply.message, balance: `£${reply.balance}` });
  element('services').hidden = reply.closed;
  element('statement').hidden = !reply.statement;
  element('transactions').replaceChildren(...(reply.statement ?? []).map(row));
  for (const form of document.forms) form.reset();
}

/** @param {{type: string, reference: string, amount: number}} transaction */
function row({ type, reference, amount }) {
  const row = document.createElement('tr');
  for (const text of [type, reference, `£${amount}`]) row.insertCell().textContent = text;
  return row;
}

wire({
  withdraw: () =>
    inEdition('no-request') ? show({ status: `Dispensed £${cash().amount}` }) : send('withdrawals', cash()),
  'ask-withdraw': () => {
    show({ 'withdraw-question': `You are about to take out £${cash().amount}.` });
    open('withdraw-dialog');
  },
  deposit: () => send('deposits', cash()),
  receipt: () => send('receipts'),
  statement: () => send('statements', { pin: valueOf('pin') }),
  'withdraw-all': () => send('withdrawals/all'),
  'ask-close': () => open('close-dialog'),
  close: () => send('closure'),
  cancel: closeDialogs,
});
