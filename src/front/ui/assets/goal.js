// One goal, carried out once, and the receipt for it.

/** @import { Receipt, Result } from './state' */
import { facts, h, mark, table } from '../../../report/html/assets/dom.js';
import { evidence, noted } from '../../../report/html/assets/outcome.js';
import { advice } from './advice.js';
import { progress } from './scenario.js';
import { $, board, isBusy, local, region, send } from './store.js';

const form = /** @type {HTMLFormElement} */ ($('goal-form'));

form.onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  const { text, fields, start, extract, save } = form;
  const goal = {
    text: text.value,
    fields: fields.value,
    start: start.value,
    extract: extract.value,
    save: save.checked,
  };
  if (!isBusy()) send({ do: 'pursue', goal });
};

/**
 * @param {Result} result
 * @param {Receipt} receipt
 */
function receiptCard({ failure, wrote, feature }, { status, blocked, reason, receipt, confirmation, extracted }) {
  const lines = receipt.map(({ field, requested, held, sent, fault }) => [
    mark(fault ? 'failed' : 'passed', fault ?? 'arrived'),
    ...[field, requested, held, sent].map((text) => text || '–'),
  ]);
  return h(
    `section.banner.${status}`,
    { 'aria-label': 'Receipt' },
    h('h3', {}, reason ?? 'Done'),
    !blocked && lines.length > 0 && table(['', 'Field', 'Requested', 'Held', 'Sent'], lines),
    facts([
      ['seen', confirmation],
      ['answer', extracted],
      ['saved', wrote && [feature, wrote]],
      ['found', failure?.found],
      ['next', failure?.next && advice(failure.next)],
    ]),
  );
}

export function drawGoal() {
  const result = board['result:goal'];
  $('pursue').ariaDisabled = String(isBusy());
  region($('goal-steps'), [result], () => result && progress(result));
  region($('receipt'), [result, local.tab], () => {
    if (!result || local.tab !== 'goal') return null;
    return [result.receipt && receiptCard(result, result.receipt), noted(result.notes), evidence(result.failure)];
  });
}
