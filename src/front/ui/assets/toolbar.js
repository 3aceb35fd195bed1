// The top of the page: views, commands for the whole suite, settings, and what is wrong with the project.

import { advice } from './advice.js';
import { h, mark } from '../../../report/html/assets/dom.js';
import { $, board, isBusy, listed, local, needsRecording, region, run, send, statusOf, update } from './store.js';

const DOING = {
  replay: 'Replaying',
  record: 'Recording',
  heal: 'Healing',
  goal: 'Carrying out the goal',
  investigation: 'Investigating',
};
const SWITCHES = /** @type {const} */ (['rerun_on_save', 'ask', 'trace']);

const tabs = [...$('tabs').querySelectorAll('button')];
const form = /** @type {HTMLFormElement} */ ($('settings'));
const failed = () => listed().filter((scenario) => statusOf(scenario)[0] === 'failed' && !needsRecording(scenario));

for (const tab of tabs) tab.onclick = () => update({ tab: tab.value });
$('stop').onclick = () => send({ do: 'stop' });
$('replay-all').onclick = () => run('replay', listed());
$('record-all').onclick = () => run('record', listed());
$('heal-all').onclick = () => run('heal', failed());

form.onchange = () => form.reportValidity();
form.oninput = () => {
  if (!form.checkValidity()) return;
  const screen = [form.width, form.height, form.scale].map((input) => input.valueAsNumber);
  const [width, height, scale] = screen;
  // What is left as it was goes on following retake.yaml.
  const differs = (/** @type {number} */ at) => screen[at] !== board.project?.screen[at];
  const settings = {
    viewport: differs(0) || differs(1) ? { width, height } : null,
    scale: differs(2) ? scale : null,
    ...Object.fromEntries(SWITCHES.map((name) => [name, form[name].checked])),
  };
  send({ do: 'configure', settings });
};
form.addEventListener('beforetoggle', () => {
  const { settings, project } = board;
  if (!settings || !project) return;
  const [width, height, scale] = project.screen;
  form.width.value = settings.viewport?.width ?? width;
  form.height.value = settings.viewport?.height ?? height;
  form.scale.value = settings.scale ?? scale;
  for (const name of SWITCHES) form[name].checked = settings[name];
});

function status() {
  const { job, progress, question, waiting, ended } = board;
  if (!job) return ended?.summary ?? '';
  if (question) return 'Waiting for your answer';
  return (
    waiting ??
    DOING['mode' in job ? job.mode : job.kind] + (progress ? ` ${progress.done + 1} of ${progress.total}` : '')
  );
}

function notices() {
  const notice = (/** @type {string} */ tone, /** @type {string} */ title, /** @type {string | undefined} */ text) =>
    text &&
    !local.dismissed.includes(text) &&
    h(
      `div.banner.${tone}`,
      {},
      h('h3', {}, title),
      h('p', {}, advice(text)),
      h('button.quiet', { onclick: () => update({ dismissed: [...local.dismissed, text] }) }, 'Dismiss'),
    );
  const undo = h('button.quiet', { onclick: () => send({ do: 'undo' }) }, 'Undo');
  return [
    local.offline && notice('failed', 'Not connected', 'Start `retake ui` again, and this page will carry on.'),
    notice('failed', 'Could not be read', board.problems?.join('\n')),
    notice('proposed', 'The app is down', board.app_down),
    board.ended?.error !== board.app_down && notice('failed', 'The run could not go on', board.ended?.error),
    notice('failed', 'That was refused', local.refusal),
    notice('skipped', 'Note', board.notes?.join('\n')),
    board.decided && h('div.banner.passed', {}, h('h3', {}, board.decided), h('p'), undo),
  ];
}

export function drawToolbar() {
  if (
    local.tab === 'investigation' &&
    board.settings &&
    !board.investigation &&
    !board.job &&
    board.ended === undefined
  )
    local.tab = 'scenarios';
  const { job, project, problems, app_down, ended, notes, proposals = [] } = board;
  document.title = project ? `${project.name} · retake` : 'retake';
  for (const tab of tabs) {
    tab.ariaCurrent = tab.value === local.tab ? 'page' : null;
    tab.hidden = tab.value === 'investigation' && !board.investigation;
    $(tab.value).hidden = tab.value !== local.tab;
  }
  const waiting = proposals.flatMap((group) => group.paths).length;
  $('waiting-count').hidden = waiting === 0;
  region($('waiting-count'), [waiting], () => String(waiting));
  region($('status'), [status()], () => [job && mark('running'), status()]);
  region(
    $('notices'),
    [local.offline, local.refusal, local.dismissed, board.decided, problems, app_down, ended, notes],
    notices,
  );

  // Each keeps its place, so that no button comes to lie under a click that was meant for another.
  $('stop').toggleAttribute('disabled', !job);
  $('heal-all').toggleAttribute('disabled', isBusy() || failed().length === 0);
  for (const mode of /** @type {const} */ (['replay', 'record'])) {
    const [button, label] = [
      $(`${mode}-all`),
      `${mode === 'replay' ? 'Replay' : 'Record'} ${local.query ? 'listed' : 'all'}`,
    ];
    region(button, [label], () => label);
    button.toggleAttribute('disabled', isBusy() || listed().length === 0);
  }
}
