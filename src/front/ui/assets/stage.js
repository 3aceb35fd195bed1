// The browser under test: live during a run, and afterwards the page that the scenario ended on.

/** @import { Candidate } from '../../../report/html/assets/types' */
/** @import { Result } from './state' */
import { h } from '../../../report/html/assets/dom.js';
import { $, board, local, region, resultOf, selected, send } from './store.js';

/** How many of a question's options show before the list is unfolded. */
const FIRST_OPTIONS = 6;

const image = /** @type {HTMLImageElement} */ ($('page'));
const screen = () => board.screen ?? board.project?.screen ?? [1280, 720, 1];

/**
 * @param {Result | undefined} result
 * @returns {[address: string | undefined, tone: string, label: string]}
 */
function view(result) {
  const running = board.progress && board[`result:${board.progress.key}`];
  if (board.job && (local.following || board.question || result?.status === 'running')) {
    return [local.frame, 'running', running?.purpose ? `Live · ${running.purpose}` : 'Live'];
  }
  const { changed, failure, last } = result?.pictures ?? {};
  if (changed) return [changed, 'proposed', 'The new page'];
  return failure ? [failure, 'failed', 'When it failed'] : [last, '', last ? 'Last frame' : 'Idle'];
}

/** @param {number | null} option */
const answer = (option) => send({ do: 'answer', question: board.question?.id, option });

/**
 * Outlines an option on the live page while it is pointed at in the list.
 * @param {number} at
 */
function point(at) {
  for (const spot of $('spots').querySelectorAll('button')) spot.classList.toggle('lit', spot.value === String(at));
}

function spots() {
  const options = board.question?.options ?? [];
  const [width, height] = screen();
  const spot = (/** @type {Candidate} */ { rect, label }, /** @type {number} */ at) => {
    if (!rect) return null;
    // The list holds the same options, for the keyboard and for screen readers.
    const properties = { title: label, value: at, tabIndex: -1, 'aria-hidden': true, onclick: () => answer(at) };
    const button = h(at < FIRST_OPTIONS ? 'button.spot.likely' : 'button.spot', properties);
    Object.assign(button.style, {
      left: `${(100 * rect.x) / width}%`,
      top: `${(100 * rect.y) / height}%`,
      width: `${(100 * rect.width) / width}%`,
      height: `${(100 * rect.height) / height}%`,
      // A small control lies over a large one that holds it.
      zIndex: Math.max(0, Math.round(width * height - rect.width * rect.height)),
    });
    return button;
  };
  // Of several moves on one control, a click on it means the best.
  const isFirst = (/** @type {Candidate} */ option, /** @type {number} */ at) =>
    at === options.findIndex(({ rect }) => JSON.stringify(rect) === JSON.stringify(option.rect));
  return options.map((option, at) => isFirst(option, at) && spot(option, at));
}

function question() {
  if (!board.question) return null;
  const { step, question, options } = board.question;
  const buttons = options.map(({ label, preference }, at) =>
    h(
      'button.option',
      { onclick: () => answer(at), onfocus: () => point(at), onpointerenter: () => point(at) },
      h('code', {}, label),
      h('span.time', { 'aria-hidden': true }, `${Math.round(preference * 100)}%`),
    ),
  );
  const more = buttons.splice(FIRST_OPTIONS);
  return h(
    'section.banner.accent',
    { 'aria-label': 'Question' },
    h('header', {}, h('h3', {}, question), h('button', { onclick: () => answer(null) }, 'None of these')),
    h('p', {}, step, h('br'), h('span.muted', {}, 'Pick from the list, or click it in the live view.')),
    h('div', {}, buttons),
    more.length > 0 && h('details.fold', {}, h('summary', {}, `${more.length} more`), more),
  );
}

/** The result that the open tab is about. */
function shown() {
  if (local.tab === 'goal') return board['result:goal'];
  const investigated = local.tab === 'investigation' && board.investigation?.key;
  return investigated ? board[`result:${investigated}`] : resultOf(selected());
}

export function drawStage() {
  const result = shown();
  const [address, tone, label] = view(result);
  const isLive = tone === 'running';
  const [width, height, scale] = (!isLive && result?.screen) || screen();
  const url = (!isLive && result?.failure?.evidence?.url) || board.project?.host;
  $('stage').hidden = local.tab === 'proposals' && !board.question;
  image.hidden = !address;
  if (address && image.getAttribute('src') !== address) image.src = address;
  $('screen').style.setProperty('--ratio', String(width / height));
  $('blank').hidden = Boolean(address);
  region($('blank'), [isLive], () => (isLive ? 'Opening the page…' : 'The browser appears here during a run.'));
  region($('caption'), [label, url, width, height, scale], () => [
    h(`span.badge.${tone}`, {}, label),
    h('code', {}, url),
    h('span.time', {}, `${width} × ${height} at ${scale}×`),
  ]);
  region($('spots'), [board.question], spots);
  region($('question'), [board.question], question);
}
