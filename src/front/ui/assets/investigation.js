// An investigation: its trials as they run, the instructions that steer it, and its findings.

/** @import { Findings, Investigation, Listed } from './state' */
import { facts, h, mark, prose, table } from '../../../report/html/assets/dom.js';
import { fold } from '../../../report/html/assets/outcome.js';
import { $, board, local, region, send, update } from './store.js';

const VERDICTS = {
  'request-boundary': ['failed', 'The page sends a different request'],
  unresolved: ['proposed', 'Unresolved'],
  'not-reproduced': ['passed', 'Not reproduced'],
};

const form = /** @type {HTMLFormElement} */ ($('steer'));
const isRunning = () => board.job?.kind === 'investigation';

/** @param {Listed} scenario */
export function investigate({ key }) {
  update({ tab: 'investigation' });
  send({ do: 'investigate', key, instructions: [] });
}

// Once it has ended, an instruction starts it again, after those that it has already had.
form.onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  const [text, { key, log = [] } = {}] = [form.instruction.value, board.investigation];
  const instructions = [...log.flatMap((entry) => ('instruction' in entry ? [entry.instruction] : [])), text];
  send(isRunning() ? { do: 'instruct', text } : { do: 'investigate', key, instructions });
  form.reset();
};

/** @param {Investigation['log'][0]} entry */
function logged(entry) {
  if ('instruction' in entry) {
    const { instruction, reply } = entry;
    return h(
      'li.step',
      {},
      mark('accent', 'instruction'),
      h('p', {}, h('b', {}, instruction)),
      h('span'),
      h('p', {}, prose(reply)),
    );
  }
  const { number, title, purpose, reason, outcome = isRunning() ? 'running' : 'skipped' } = entry;
  return h(
    'li.step',
    {},
    mark(outcome === 'unresolved' ? 'skipped' : outcome, outcome),
    h('p', {}, h('b', {}, `Trial ${number}:`), ' ', prose(title)),
    h('span'),
    h('p.muted', {}, reason ?? purpose),
  );
}

/** @param {Findings} findings */
function findingsCard({ verdict, summary, request, differences, causal_steps, unknown, minimal_scenario, files }) {
  const [tone, title] = VERDICTS[verdict];
  const value = (/** @type {unknown} */ value) => h('code', {}, JSON.stringify(value) ?? '(absent)');
  const rows = differences
    .filter((row) => row.kind !== 'equal')
    .map(({ field, failing, passing, qualifies, reason }) => [
      [h('code', { title: reason }, field), qualifies && h('span.badge.failed', {}, 'qualifies')],
      value(failing),
      value(passing),
    ]);
  return [
    h(
      `section.banner.${tone}`,
      { 'aria-label': 'Findings' },
      h('h3', {}, title),
      h('p', {}, prose(summary)),
      rows.length > 0 && table([`Field of ${request}`, 'Failing', 'Passing'], rows),
      facts([
        ['caused by', causal_steps],
        ['still unknown', unknown.map((line) => h('span', {}, prose(line)))],
        ['written', files],
      ]),
    ),
    minimal_scenario && fold('The minimal scenario', minimal_scenario, true),
  ];
}

export function drawInvestigation() {
  const { investigation } = board;
  region($('subject'), [investigation?.name], () => investigation?.name);
  region($('trials'), [investigation, isRunning()], () => investigation?.log.map(logged));
  const findings = local.tab === 'investigation' && investigation?.findings;
  region($('findings'), [findings], () => findings && findingsCard(findings));
}
