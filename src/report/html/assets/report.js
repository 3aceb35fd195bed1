// The HTML report. A scenario's details are drawn when it is opened, so a long run stays light.

/** @import { Run, Scenario } from './types' */
import { count, duration, facts, fill, h, mark, meter, picture } from './dom.js';
import { badges, diff, evidence, failureCard, matches, noted } from './outcome.js';
import { timeline, times } from './steps.js';

const STATUSES = ['failed', 'proposed', 'passed', 'skipped'];
/** How many failures and proposals start open, the failures first. */
const OPEN = 20;

/** @type {Run} */
const run = JSON.parse(document.getElementById('data')?.textContent ?? '');
const filter = { status: 'all', tag: '', text: '' };
const tally = (/** @type {string} */ status) => run.scenarios.filter((it) => it.status === status).length;
const needsAttention = (/** @type {Scenario} */ { status }) => status === 'failed' || status === 'proposed';
const urgency = (/** @type {Scenario} */ { status }) => Math.min(STATUSES.indexOf(status), 2);
const ordered = run.scenarios.toSorted((a, b) => urgency(a) - urgency(b));
const opened = ordered.filter(needsAttention).slice(0, OPEN);

/** @param {Scenario} scenario */
function details(scenario) {
  const { failure, changes, pictures, wrote } = scenario;
  const proposed = scenario.status === 'proposed';
  const proposal = () =>
    h(
      'section.banner.proposed',
      { 'aria-label': 'Proposal' },
      h('h3', {}, 'A fix is waiting for approval'),
      changes.map(diff),
      facts([
        ['proposal', wrote],
        ['next', 'retake review'],
      ]),
    );
  const shot = proposed
    ? picture(pictures.changed, 'The new page')
    : picture(pictures.failure, 'The page when it failed, with the nearest candidates outlined');
  return h(
    'div.stack',
    {},
    (proposed || failure) &&
      h('div.columns', {}, proposed ? proposal() : failure && failureCard(scenario, failure), shot),
    noted(scenario.reached ? scenario.notes : ['The run ended first.']),
    timeline(scenario.steps, pictures),
    evidence(failure),
    scenario.duration_ms > 0 && times(scenario),
  );
}

/** @param {Scenario} scenario */
function row(scenario) {
  const summary = h(
    'summary',
    {},
    mark(scenario.status),
    h('span.name', {}, scenario.name, ' ', badges(scenario)),
    h('span.time', {}, scenario.duration_ms > 0 && duration(scenario.duration_ms)),
  );
  const element = h('details.scenario', { open: opened.includes(scenario) }, summary);
  element.addEventListener('toggle', () => element.append(details(scenario)), { once: true });
  return { scenario, element };
}

/** @type {Map<string, ReturnType<typeof row>[]>} */
const files = new Map();
for (const scenario of ordered) {
  const section = `${urgency(scenario)} ${scenario.feature}`;
  files.set(section, [...(files.get(section) ?? []), row(scenario)]);
}

const features = [...files.values()].map((rows) => {
  const { feature, feature_name } = rows[0].scenario;
  const heading = h('header', {}, h('h2', {}, feature_name), h('code.muted', {}, feature));
  return { rows, element: h('section.feature', {}, heading, ...rows.map((row) => row.element)) };
});

const shown = h('p.muted', { role: 'status' });

/** @param {Partial<typeof filter>} change */
function narrow(change) {
  const { status, tag, text } = Object.assign(filter, change);
  let total = 0;
  for (const { rows, element: section } of features) {
    for (const { scenario, element } of rows) {
      const fits = ['all', scenario.status].includes(status) && (!tag || scenario.tags.includes(tag));
      element.hidden = !(fits && matches(scenario, text));
    }
    const visible = rows.filter((row) => !row.element.hidden).length;
    section.hidden = visible === 0;
    total += visible;
  }
  fill(shown, `Showing ${total} of ${count(run.scenarios.length, 'scenario')}`);
}

function filters() {
  const valueOf = (/** @type {Event} */ event) => /** @type {HTMLInputElement} */ (event.target).value;
  const choice = (/** @type {string} */ status) =>
    h(
      'label',
      {},
      h('input', { type: 'radio', name: 'status', checked: status === 'all', onchange: () => narrow({ status }) }),
      status[0].toUpperCase() + status.slice(1),
      h('b', { 'aria-hidden': true }, String(status === 'all' ? run.scenarios.length : tally(status))),
    );
  const tags = [...new Set(run.scenarios.flatMap((scenario) => scenario.tags))].sort();
  return h(
    'search.filters',
    {},
    h('div.segments', { role: 'radiogroup', 'aria-label': 'Status' }, ['all', ...STATUSES.filter(tally)].map(choice)),
    h(
      'select',
      { 'aria-label': 'Tag', hidden: !tags.length, onchange: (/** @type {Event} */ e) => narrow({ tag: valueOf(e) }) },
      h('option', { value: '' }, 'Any tag'),
      tags.map((tag) => h('option', {}, tag)),
    ),
    h('input', {
      type: 'search',
      'aria-label': 'Search',
      placeholder: 'Search',
      oninput: (/** @type {Event} */ e) => narrow({ text: valueOf(e) }),
    }),
  );
}

/** @returns {[status: string, words: string]} */
function verdict() {
  if (run.error) return ['failed', 'The run could not finish'];
  if (tally('failed')) return ['failed', `${count(tally('failed'), 'scenario')} failed`];
  if (tally('proposed')) return ['proposed', `${count(tally('proposed'), 'proposal')} to review`];
  return tally('passed') ? ['passed', `${count(tally('passed'), 'scenario')} passed`] : ['skipped', 'Nothing ran'];
}

const [status, words] = verdict();
const calls = run.scenarios.reduce((sum, scenario) => sum + scenario.model_calls, 0);
const about = [count(run.scenarios.length, 'scenario'), duration(run.duration_ms), count(calls, 'model call')];
document.title = `${words} · retake`;
narrow({});
fill(
  /** @type {HTMLElement} */ (document.querySelector('main')),
  h('div', {}, h('h1', {}, mark(status), words), h('p.muted', {}, [`retake ${run.mode}`, ...about].join(' · '))),
  meter(STATUSES.map((status) => [status, tally(status)])),
  run.error && h('p.banner.failed', { role: 'alert' }, run.error),
  noted(run.notes),
  run.scenarios.length > 0 && [filters(), features.map((feature) => feature.element), shown],
);
