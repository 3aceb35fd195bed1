// How a scenario ended: its failure, the page at that moment, or the change that would fix it.

/** @import { Change, Child, Failure, Scenario, Words } from './types' */
import { facts, h } from './dom.js';

/**
 * @param {Pick<Scenario, 'feature' | 'line' | 'steps'>} scenario
 * @param {Failure} failure
 * @param {Child} [actions]
 */
export function failureCard({ feature, line, steps }, failure, actions) {
  const step = steps[failure.step ?? -1];
  return h(
    'section.banner.failed',
    { 'aria-label': 'Failure' },
    h('header', {}, h('h3', {}, failure.message), actions),
    facts([
      ['where', `${feature}:${step?.line ?? line}`],
      ['step', step && `${step.keyword.trim()} ${step.text}`],
      ['looked for', failure.looked_for],
      ['found', failure.found],
      ['next', failure.next],
    ]),
  );
}

/** @param {Failure | null} failure */
export function evidence(failure) {
  if (!failure?.evidence) return null;
  const { url, outline, console_errors, failed_requests } = failure.evidence;
  const list = (/** @type {string} */ title, /** @type {string[]} */ lines) =>
    lines.length > 0 && fold(`${title} (${lines.length})`, lines.join('\n'), true);
  return [
    list('Console errors', console_errors),
    list('Failed requests', failed_requests),
    outline && fold('Roles and names on the page', `${url}\n\n${outline}`, false),
  ];
}

/**
 * @param {string} title
 * @param {string} text
 * @param {boolean} open
 */
export function fold(title, text, open) {
  return h('details.fold', { open }, h('summary', {}, title), h('pre', { tabIndex: 0 }, text));
}

/**
 * One change of a proposal, with its reasons.
 * @param {Change} change
 */
export function diff(change) {
  const line = (/** @type {string} */ tag) => (/** @type {Words} */ words) =>
    h(tag, {}, ...words.map(({ text, changed }) => (changed ? h('mark', {}, text) : text)));
  return [
    change.step && h('p.sentence', {}, change.step),
    h('div.diff', {}, change.before.map(line('del')), change.after.map(line('ins'))),
    change.cautions?.map((caution) => h('p.caution', {}, h('b', {}, 'Read closely: '), caution)),
    facts([
      ['now always true', change.absence_checks],
      ['why', change.why],
      ['runners-up', change.runners_up],
      ['effects', change.effects],
      ['state', change.state],
      ['suggested edit', change.suggested_step],
    ]),
  ];
}

/** @param {Pick<Scenario, 'tags'> & { flaky?: boolean, expected_failure?: boolean }} scenario */
export function badges({ tags, flaky, expected_failure }) {
  return [
    flaky && h('span.badge.proposed', {}, 'flaky'),
    expected_failure && h('span.badge.proposed', {}, 'failed as expected'),
    tags.map((tag) => h('span.badge', {}, tag)),
  ];
}

/** @param {string[]} notes */
export function noted(notes) {
  return notes.map((note) => h('p.banner', {}, note));
}

/**
 * Whether every word of the query is in the scenario.
 * @param {Partial<Scenario> & Pick<Scenario, 'tags' | 'steps'>} scenario
 * @param {string} query
 */
export function matches({ feature, feature_name, name, tags, steps, failure }, query) {
  const text = [feature, feature_name, name, failure?.message, ...tags, ...steps.map((step) => step.text)];
  const all = text.join('\n').toLowerCase();
  const words = query.toLowerCase().split(/\s+/);
  return words.every((word) => all.includes(word));
}
