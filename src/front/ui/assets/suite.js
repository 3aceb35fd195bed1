// The list of scenarios. It is one stop for the Tab key, and the arrow keys move within it.

/** @import { Listed } from './state' */
import { h, mark, meter } from '../../../report/html/assets/dom.js';

import { $, board, listed, local, region, selected, statusOf, update } from './store.js';

/** @type {Map<string, { scenario: Listed, button: HTMLElement }>} */
const rows = new Map();
let shownKey = '';

Object.assign($('search'), { value: local.query });
$('search').oninput = ({ target }) => update({ query: /** @type {HTMLInputElement} */ (target).value.trim() });

$('list').onkeydown = (event) => {
  const buttons = [...rows.values()].map((row) => row.button);
  const at = buttons.indexOf(/** @type {HTMLElement} */ (event.target));
  const next = buttons[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key] ?? -1];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
};

function list() {
  rows.clear();
  const items = listed().map((scenario, at, all) => {
    const { key, info } = scenario;
    const onclick = () => update({ selected: key, following: false, tab: 'scenarios' });
    const button = h('button.row', { onclick }, info.name);
    rows.set(key, { scenario, button });
    return [info.feature !== all[at - 1]?.info.feature && h('h2', { title: info.feature }, info.feature_name), button];
  });
  return items.length > 0 ? items : local.query && h('p.muted', {}, 'No scenario matches.');
}

/** @param {string[]} statuses */
function tally(statuses) {
  const kinds = { failed: 'failed', proposed: 'proposed', passed: 'passed', missing: 'to record' };
  /** @type {[string, number][]} */
  const counts = Object.keys(kinds).map((kind) => [kind, statuses.filter((status) => status === kind).length]);
  const rest = statuses.length - counts.reduce((sum, [, number]) => sum + number, 0);
  const words = Object.values(kinds).flatMap((word, at) => (counts[at][1] ? [`${counts[at][1]} ${word}`] : []));
  return [meter([...counts, ['rest', rest]]), h('p.muted', {}, [`${statuses.length} in all`, ...words].join(' · '))];
}

export function drawSuite() {
  region(
    $('list'),
    [
      board.suite,
      listed()
        .map(({ key }) => key)
        .join(),
    ],
    list,
  );
  const current = selected()?.key ?? '';
  const tabStop = rows.has(current) ? current : rows.keys().next().value;
  for (const [key, { scenario, button }] of rows) {
    const [status, words] = statusOf(scenario);
    region(button, [status, key === current, key === tabStop], () => {
      Object.assign(button, { tabIndex: key === tabStop ? 0 : -1, ariaCurrent: key === current ? 'true' : null });
      return [h('span', {}, scenario.info.name), ' ', mark(status, words)];
    });
  }
  if (current !== shownKey) rows.get(current)?.button.scrollIntoView({ block: 'nearest' });
  shownKey = current;
  const statuses = (board.suite ?? []).map((scenario) => statusOf(scenario)[0]);
  region($('tally'), [statuses.join()], () => tally(statuses));
}
