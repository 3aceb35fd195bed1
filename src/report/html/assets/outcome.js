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
      ['why', change.why?.[0]],
      ['step becomes', change.suggested_step],
    ]),
    h(
      'details.fold',
      {},
      h('summary', {}, 'More evidence'),
      facts([
        ['also', change.why?.slice(1)],
        ['runners-up', change.runners_up],
        ['effects', change.effects],
        ['state', change.state],
      ]),
    ),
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
 * The texts in a value, with the words of a diff's line joined.
 * @param {unknown} value
 * @returns {string[]}
 */
function texts(value) {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value) && value[0]?.changed !== undefined) return [value.map(({ text }) => text).join('')];
  return value && typeof value === 'object' ? Object.values(value).flatMap(texts) : [];
}

/**
 * Whether every word of the query is in what is shown of the scenario, or in `more`.
 * @param {Partial<Omit<Scenario, 'status'>> & Pick<Scenario, 'tags' | 'steps'>} scenario
 * @param {string} query
 * @param {unknown} [more]
 */
export function matches({ feature, feature_name, name, line, tags, steps, failure, notes, changes }, query, more) {
  const places = [line, ...steps.map((step) => step.line)].map((line) => `${feature}:${line}`);
  const done = steps.map(({ keyword, text, table, doc_string, actions, checks }) => [
    keyword,
    text,
    table,
    doc_string,
    actions,
    checks,
  ]);
  const why = [
    failure?.message,
    failure?.looked_for,
    failure?.found,
    failure?.evidence?.console_errors,
    failure?.evidence?.failed_requests,
  ];
  const all = texts([feature_name, name, places, tags, done, why, notes, changes, more]).join('\n').toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}
