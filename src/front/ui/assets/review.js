// Waiting proposals, to approve or reject.

/** @import { Group } from './state' */
import { count, facts, h, picture } from '../../../report/html/assets/dom.js';
import { diff } from '../../../report/html/assets/outcome.js';
import { $, board, local, region, resultOf, send, update } from './store.js';

/**
 * @param {Group} group
 * @param {string[]} paths the proposals of the group that its buttons decide
 */
export function proposalCard({ changes, problem, paths: all }, paths) {
  const distinct = (/** @type {(string | null)[]} */ texts) => [...new Set(texts)].filter(Boolean).join('\n');
  const placed = changes.map((change) => ({
    ...change,
    places: change.places.filter((it) => paths.includes(it.path)),
  }));
  const decide = (/** @type {string} */ verb) => () => send({ do: verb, paths });
  const title = paths.length > 1 ? `One fix for ${paths.length} scenarios` : 'A fix is waiting for approval';
  const others = all.length - paths.length;
  return h(
    `section.banner.${problem ? 'failed' : 'proposed'}`,
    { 'aria-label': 'Proposal' },
    h(
      'header',
      {},
      h('h3', {}, problem ? 'This proposal cannot be approved' : title),
      h(
        'div.actions',
        {},
        !problem && h('button.primary.decides', { onclick: decide('approve') }, 'Approve'),
        h('button.decides', { onclick: decide('reject') }, 'Reject'),
        others > 0 &&
          h('button.quiet', { onclick: () => update({ tab: 'proposals' }) }, `Same fix in ${count(others, 'other')}`),
      ),
    ),
    problem && h('p', {}, problem),
    placed.map(({ places, ...change }) =>
      diff({
        ...change,
        step: distinct(places.map((place) => place.step)),
        suggested_step: distinct(places.map((place) => place.suggested_step)),
      }),
    ),
    pictures(paths),
    local.tab === 'proposals' &&
      facts([['for', distinct(placed.flatMap(({ places }) => places.map((it) => `${it.scenario} (${it.feature})`)))]]),
  );
}

/**
 * The page at the broken step when it last passed, and now. Each is there only if this dashboard saw it.
 * @param {string[]} paths
 */
function pictures(paths) {
  const owners = board.suite?.filter(({ proposal }) => proposal && paths.includes(proposal)) ?? [];
  const owner = owners.find((it) => resultOf(it)?.pictures.changed);
  const result = resultOf(owner);
  const step = result?.steps.findIndex(({ text }) => result.changes.at(-1)?.step?.endsWith(text)) ?? -1;
  const sides = { Before: owner && board[`passed:${owner.key}`]?.[step], After: result?.pictures.changed };
  const figure = (/** @type {[string, string | undefined]} */ [side, src]) =>
    src && h('figure', {}, picture(src, `The page ${side.toLowerCase()}`), h('figcaption.muted', {}, side));
  return (
    (sides.Before || local.tab === 'proposals') && sides.After && h('div.sides', {}, Object.entries(sides).map(figure))
  );
}

export function drawReview() {
  const groups = board.proposals ?? [];
  const about = groups.length
    ? 'A recording changes only when you approve. Its scenario is then replayed.'
    : 'None is waiting. Heal a failed scenario, and its fix appears here.';
  region($('proposals'), [board.proposals, board.suite, local.tab], () => [
    h('div', {}, h('h1', {}, 'Proposals'), h('p.muted', {}, about)),
    groups.map((group) => proposalCard(group, group.paths)),
  ]);
}
