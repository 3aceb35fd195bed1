// One decision in full: every candidate, and each question put to a model with its answer.

/** @import { Decision, Exchange } from '../../../report/html/assets/types' */
import { duration, facts, fill, h } from '../../../report/html/assets/dom.js';
import { ranking, share, tier, timeBar } from '../../../report/html/assets/steps.js';
import { $ } from './store.js';

const dialog = /** @type {HTMLDialogElement} */ ($('inspector'));

/** @type {Record<string, string>} Why a decision has no typed questions, by who made it. */
const GROUNDS = {
  rules: 'The ranking settled it, with no question.',
  embedded: 'The names were compared by meaning, with no question.',
  person: 'You chose this.',
  recording: 'Another recording has the same step.',
};

/** @param {Exchange} exchange */
function asked({ question, subject, options, answer, error, tier, ms }) {
  const shares = answer?.distribution ?? [];
  const order = [...shares.keys()].sort((a, b) => shares[b] - shares[a]);
  return h(
    'section.card',
    {},
    h('h3', {}, question),
    facts([
      ['about', subject],
      ['asked', `${tier}, in ${duration(ms)}`],
      ['answer', answer ? `${options[order[0]]} (${answer.sure ? 'sure' : 'not sure'})` : (error ?? 'it abstained')],
    ]),
    h('ol.ranking', {}, ...order.map((at, rank) => share(options[at], shares[at], rank === 0))),
  );
}

/** @param {Decision} decision */
export function inspect(decision) {
  const { question, exchanges, observe_ms: observe, decide_ms: decide, total_ms } = decision;
  const close = h('button', { onclick: () => dialog.close() }, 'Close', h('kbd', { 'aria-hidden': true }, 'Esc'));
  fill(
    dialog,
    h(
      'div.stack',
      {},
      h('header', {}, h('h2', {}, 'Inspector'), close),
      h('p', {}, question, ' ', tier(decision)),
      timeBar({ observe, decide }, total_ms),
      h('h2', {}, 'Candidates'),
      ranking(decision, true),
      h('p.muted', {}, 'A bar is a share of the agent’s preference, not a chance of being right.'),
      h('h2', {}, 'Questions'),
      exchanges.length > 0
        ? exchanges.map(asked)
        : h('p.muted', {}, GROUNDS[decision.tier] ?? `${decision.tier} wrote the whole reply.`),
    ),
  );
  dialog.showModal();
}
