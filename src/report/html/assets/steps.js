// The timeline of a scenario: its steps, what each did, and how the agent chose.

/** @import { Candidate, Child, Decision, Scenario, Step } from './types' */
import { count, duration, h, mark, meter, picture, table } from './dom.js';

/** How many candidates the timeline shows for each decision, and the least preference that it shows. */
const LEADERS = 3;
const NOTABLE = 0.005;

/**
 * @param {Step[]} steps
 * @param {Record<string, string>} pictures
 * @param {{ inspect?: (decision: Decision) => void, redo?: (step: number) => Child }} [controls]
 */
export function timeline(steps, pictures, { inspect, redo } = {}) {
  const item = (/** @type {Step} */ step, /** @type {number} */ s) =>
    h(
      `li.step.${step.status}`,
      {},
      mark(step.status, step.status === 'idle' ? 'not run' : step.status),
      h('p.sentence', {}, h('b', {}, step.keyword.trim()), ' ', step.text, ' ', redo?.(s)),
      h('span.time', {}, step.duration_ms > 0 && duration(step.duration_ms)),
      step.doc_string != null && h('pre', {}, step.doc_string),
      step.table && table(step.table[0] ?? [], step.table.slice(1)),
      step.decisions.map((decision) => choice(decision, inspect)),
      step.actions.map(({ action }, a) => [
        h('p.entry', {}, h('span', {}, 'do'), h('code', {}, action)),
        picture(pictures[`${s}-${a}`], `The page after ${action}`),
      ]),
      step.checks.map((check) => h('p.entry', {}, h('span', {}, 'check'), h('code', {}, check))),
    );
  return h('ol.timeline', { 'aria-label': 'Steps' }, steps.map(item));
}

/**
 * @param {Decision} decision
 * @param {(decision: Decision) => void} [inspect]
 */
function choice(decision, inspect) {
  return h(
    'div.choice',
    {},
    h(
      'p',
      {},
      h('span.question', {}, decision.question),
      tier(decision),
      inspect && h('button.quiet', { onclick: () => inspect(decision) }, 'Inspect'),
    ),
    ranking(decision, false),
  );
}

/** @param {Decision} decision */
export function tier({ chosen, tier }) {
  return chosen == null
    ? h('span.badge.failed', {}, `no answer from ${tier}`)
    : h('span.badge.accent', {}, `by ${tier}`);
}

/**
 * The best candidates, and the chosen one wherever it ranks.
 * @param {Decision} decision
 * @param {boolean} all
 */
export function ranking({ candidates, chosen }, all) {
  const row = (/** @type {Candidate} */ { label, preference, blocked }, /** @type {number} */ at) =>
    (all || at === chosen || (at < LEADERS && preference >= NOTABLE)) &&
    share(label, preference, at === chosen, [
      blocked && h('span.verdict.failed', {}, `guard: ${blocked}`),
      at === chosen && !blocked && h('span.verdict.passed', {}, 'chosen, and allowed by the guard'),
    ]);
  return h('ol.ranking', {}, candidates.map(row));
}

/**
 * One row of a ranking.
 * @param {string} label
 * @param {number} part from 0 to 1
 * @param {boolean} chosen
 * @param {Child} [verdict]
 */
export function share(label, part, chosen, verdict) {
  return h(
    chosen ? 'li.chosen' : 'li',
    {},
    h('code', {}, label),
    meter([
      [chosen ? 'accent' : 'skipped', part],
      ['rest', 1 - part],
    ]),
    h('span.time', {}, `${Math.round(part * 100)}%`),
    verdict,
  );
}

/**
 * Where the time went, each kind kept apart.
 * @param {Record<string, number>} parts
 * @param {number} total
 * @param {Child} [more]
 */
export function timeBar(parts, total, more) {
  const kinds = Object.entries(parts);
  const rest = total - kinds.reduce((sum, [, ms]) => sum + ms, 0);
  return h(
    'div.times',
    { role: 'group', 'aria-label': 'Times' },
    meter([...kinds, ['rest', rest]]),
    kinds.map(([kind, ms]) => h(`span.key.${kind}`, {}, `${kind} `, h('b', {}, duration(ms)))),
    h('span', {}, 'total ', h('b', {}, duration(total))),
    more,
  );
}

/** @param {Pick<Scenario, 'times' | 'duration_ms' | 'model_calls'>} scenario */
export function times({ times: { observe, decide, browser, app }, duration_ms, model_calls }) {
  return timeBar({ observe, decide, browser, app }, duration_ms, h('span', {}, count(model_calls, 'model call')));
}
