// The board as the server last told it, this page's own state, and the commands that go back.

/** @import { Child } from '../../../report/html/assets/types' */
/** @import { Board, Listed, Local, Mode } from './state' */
import { fill } from '../../../report/html/assets/dom.js';
import { matches } from '../../../report/html/assets/outcome.js';

const RECONNECT_MS = 1000;
const VIEW = 'retake.view';

/** @type {Board} */
export let board = {};

/** @type {Local} */
export const local = {
  tab: 'scenarios',
  selected: '',
  following: true,
  query: '',
  frame: '',
  refusal: '',
  offline: false,
  dismissed: [],
  ...JSON.parse(sessionStorage.getItem(VIEW) ?? '{}'),
};

let draw = () => {};
let isDue = false;

/**
 * Changes this page's state, and draws once before the next paint.
 * @param {Partial<Local>} [change]
 */
export function update(change) {
  Object.assign(local, change);
  const { tab, selected, query } = local;
  sessionStorage.setItem(VIEW, JSON.stringify({ tab, selected, query }));
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    draw();
  });
}

/** @param {() => void} drawAll */
export function connect(drawAll) {
  draw = drawAll;
  const socket = new WebSocket(`ws://${location.host}/board`);
  socket.onopen = () => (board = {});
  socket.onmessage = ({ data }) => {
    if (data instanceof Blob) {
      URL.revokeObjectURL(local.frame);
      return update({ frame: data.size > 0 ? URL.createObjectURL(data) : '' });
    }
    /** @type {Board} */
    const change = JSON.parse(data);
    Object.assign(board, change);
    if (change.job) Object.assign(local, { following: true, dismissed: [] });
    if (change.job || change.ended) local.refusal = '';
    // The first message is the whole board, whose last run may be long over.
    if (local.following && (!change.settings || change.job)) follow(change);
    update({ offline: false });
  };
  socket.onclose = () => {
    update({ offline: true });
    setTimeout(connect, RECONNECT_MS, drawAll);
  };
}

/** @type {string[]} */
let latestRun = [];

/**
 * Shows the scenario under way, and in the end the first of the run that needs attention.
 * @param {Board} change
 */
function follow({ job, progress, ended }) {
  if (job) latestRun = job.kind === 'scenarios' ? job.keys : [];
  if (progress) local.selected = progress.key;
  if (ended) local.selected = board.suite?.find((it) => latestRun.includes(it.key) && isRed(it))?.key ?? local.selected;
}

/** @param {Record<string, unknown>} command */
export async function send(command) {
  update({ refusal: '' });
  try {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch('/command', { method: 'POST', headers, body: JSON.stringify(command) });
    if (!response.ok) update({ refusal: await response.text() });
  } catch {
    update({ offline: true });
  }
}

/**
 * @param {Mode} mode
 * @param {Listed[]} scenarios
 * @param {'scenario' | 'state' | { step: number }} [afresh] what to record again
 */
export function run(mode, scenarios, afresh) {
  if (isBusy()) return;
  update({ tab: 'scenarios' });
  send({ do: 'run', mode, afresh, keys: scenarios.map((scenario) => scenario.key) });
}

export const isBusy = () => Boolean(board.job) || local.offline;

/** @param {Listed | undefined} scenario */
export const resultOf = (scenario) => (scenario && board[`result:${scenario.key}`]) ?? undefined;

/** @param {Listed} scenario */
export const groupOf = ({ proposal }) => board.proposals?.find((group) => group.paths.includes(proposal ?? ''));

/** Those that the filter lets through. */
export function listed() {
  const fits = (/** @type {Listed} */ it) =>
    matches({ ...it.info, ...resultOf(it) }, local.query, [
      it.finding,
      groupOf(it)?.changes.map(({ before, after }) => [before, after]),
    ]);
  return (board.suite ?? []).filter((scenario) => !local.query || fits(scenario));
}

export function selected() {
  const suite = listed();
  return suite.find(({ key }) => key === local.selected) ?? suite.find(isRed) ?? suite.at(0);
}

/** @param {Listed} scenario */
export const needsRecording = ({ standing }) => standing != null && standing !== 'carried';

/** @type {Record<string, string>} */
const WORDS = { missing: 'needs recording', idle: 'not run' };

/**
 * @param {Listed} scenario
 * @returns {[status: string, words: string]}
 */
export function statusOf({ key }) {
  const status = board.statuses?.[key] ?? 'idle';
  return [status, WORDS[status] ?? status];
}

/** @param {Listed} scenario */
const isRed = (scenario) => ['failed', 'proposed'].includes(statusOf(scenario)[0]);

/** @param {string} id */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {WeakMap<HTMLElement, unknown[]>} */
const drawnFrom = new WeakMap();

/**
 * Redraws an element only when what it is drawn from has changed, and keeps the keyboard's place in it.
 * @param {HTMLElement} element
 * @param {unknown[]} inputs
 * @param {() => Child} content
 */
export function region(element, inputs, content) {
  if (drawnFrom.get(element)?.every((input, at) => input === inputs[at])) return;
  drawnFrom.set(element, inputs);
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const label = (/** @type {Element | null} */ button) => button?.firstChild?.textContent;
  const alike = () => [...element.querySelectorAll('button')].filter((it) => label(it) === label(focused));
  const place = focused instanceof HTMLButtonElement ? alike().indexOf(focused) : -1;
  fill(element, content());
  // The button in its place would decide another proposal.
  if (focused?.classList.contains('decides')) $('notices').focus({ preventScroll: true });
  else if (place >= 0) alike()[place]?.focus({ preventScroll: true });
}
