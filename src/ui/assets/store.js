// The board as the server last told it, this page's own state, and the commands that go back.

/** @import { Child } from '../../report/html/assets/types' */
/** @import { Board, Listed, Local, Mode } from './state' */
import { fill } from '../../report/html/assets/dom.js';

const RECONNECT_MS = 1000;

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
};

let draw = () => {};
let isDue = false;

/**
 * Changes this page's state, and draws once before the next paint.
 * @param {Partial<Local>} [change]
 */
export function update(change) {
  Object.assign(local, change);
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
    if (change.job) local.following = true;
    if (local.following) follow(change);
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
 */
export function run(mode, scenarios) {
  update({ tab: 'scenarios' });
  return send({ do: 'run', mode, keys: scenarios.map((scenario) => scenario.key) });
}

export const isBusy = () => Boolean(board.job) || local.offline;

/** @param {Listed | undefined} scenario */
export const resultOf = (scenario) => (scenario && board[`result:${scenario.key}`]) ?? undefined;

export function selected() {
  const suite = board.suite ?? [];
  return suite.find(({ key }) => key === local.selected) ?? suite.find(isRed) ?? suite.at(0);
}

/** @param {Listed} scenario */
export const needsRecording = ({ standing }) => standing != null && standing !== 'carried';

/**
 * From this dashboard's own run of it, or else from what is on disk.
 * @param {Listed} scenario
 * @returns {[status: string, words: string]}
 */
export function statusOf(scenario) {
  const status = resultOf(scenario)?.status;
  if (scenario.proposal && status !== 'running' && status !== 'passed') return ['proposed', 'proposed'];
  if (status) return [status, status];
  if (needsRecording(scenario)) return ['missing', 'needs recording'];
  return scenario.failed_last ? ['failed', 'failed'] : ['idle', 'not run'];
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
  if (place >= 0) alike()[place]?.focus({ preventScroll: true });
}
