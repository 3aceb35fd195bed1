// The selected scenario: how it ended, what to do next, and its steps.

/** @import { Listed, Mode, Result } from './state' */
import { h, mark } from '../../report/html/assets/dom.js';
import { badges, evidence, failureCard, noted } from '../../report/html/assets/outcome.js';
import { timeline, times } from '../../report/html/assets/steps.js';
import { inspect } from './inspector.js';
import { investigate } from './investigation.js';
import { proposalCard } from './review.js';
import { $, board, isBusy, local, needsRecording, region, resultOf, run, selected, statusOf } from './store.js';

/** The failures for which the app may only have changed its words or its layout. */
const HEALABLE = ['missing', 'ambiguous', 'check', 'effect'];

/**
 * What Ctrl+Enter does.
 * @param {Listed} scenario
 */
const usualMode = (scenario) => (needsRecording(scenario) ? 'record' : 'replay');

export function runSelected() {
  const scenario = selected();
  if (scenario) run(usualMode(scenario), [scenario]);
}

/** @param {Listed} scenario */
function heading(scenario) {
  const { info } = scenario;
  const shortcut = navigator.platform.startsWith('Mac') ? '⌘ ↵' : 'Ctrl ↵';
  const button = (/** @type {Mode} */ mode, /** @type {string} */ label, /** @type {string} */ title) =>
    h(
      'button',
      // Not `disabled`, which would lose the keyboard's place.
      { title, 'aria-disabled': isBusy(), onclick: () => isBusy() || run(mode, [scenario]) },
      label,
      mode === usualMode(scenario) && h('kbd', { 'aria-hidden': true }, shortcut),
    );
  return [
    h('h1', {}, mark(...statusOf(scenario)), info.name),
    h('p', {}, h('code.muted', {}, `${info.feature}:${info.line}`), ' ', badges(resultOf(scenario) ?? info)),
    h(
      'div.actions',
      {},
      button('replay', 'Replay', 'Carry out the recording, with no model'),
      button('record', 'Record', 'Let the agent record the steps that are new or edited'),
      button('heal', 'Heal', 'Let the agent propose a fix, for you to approve'),
      statusOf(scenario)[0] === 'failed' &&
        h(
          'button',
          {
            title: 'Find the steps and the request that make it fail',
            disabled: isBusy(),
            onclick: () => investigate(scenario),
          },
          'Investigate',
        ),
    ),
  ];
}

/**
 * @param {Listed} scenario
 * @param {Result | undefined} result
 */
function verdict(scenario, result) {
  if (result?.status === 'running' || local.tab !== 'scenarios') return null;
  const offer = (/** @type {Mode} */ mode, /** @type {string} */ label) =>
    h('div.actions', {}, h('button.primary', { disabled: isBusy(), onclick: () => run(mode, [scenario]) }, label));
  const banner = (/** @type {string} */ text, /** @type {HTMLElement} */ next) =>
    h('section.banner', {}, h('p', {}, text), next);
  const group = board.proposals?.find((group) => group.paths.includes(scenario.proposal ?? ''));
  const card = () => {
    if (group && scenario.proposal) return proposalCard(group, [scenario.proposal]);
    if (result?.failure && result.status === 'failed') {
      const canHeal = HEALABLE.includes(result.failure.kind) && !needsRecording(scenario) && result.mode !== 'heal';
      const next =
        result.failure.kind === 'recording' ? offer('record', 'Record it') : canHeal && offer('heal', 'Propose a fix');
      return failureCard(result, result.failure, next);
    }
    if (needsRecording(scenario)) return banner(scenario.finding ?? '', offer('record', 'Record it'));
    return !result && scenario.failed_last && banner('It failed when it last ran.', offer('replay', 'See why'));
  };
  const saved = result?.status === 'passed' && result.wrote ? [`Recorded in ${result.wrote}`] : [];
  return [card(), noted([...saved, ...(result?.notes ?? [])]), result && evidence(result.failure)];
}

/**
 * @param {Listed} scenario
 * @param {Result | undefined} result
 */
function steps({ info }, result) {
  const idle = { status: /** @type {const} */ ('idle'), actions: [], checks: [], decisions: [], duration_ms: 0 };
  if (!result)
    return timeline(
      info.steps.map((step) => ({ ...step, ...idle })),
      {},
    );
  return progress(result);
}

/** @param {Result} result */
export function progress(result) {
  return [timeline(result.steps, result.pictures, inspect), result.duration_ms > 0 && times(result)];
}

function welcome() {
  return [
    h('h1', {}, 'No scenarios yet'),
    h('p.muted', {}, 'Save a feature file in the features folder, and it appears here.'),
    h('p.muted', {}, h('code', {}, 'retake init'), ' writes a first one.'),
  ];
}

export function drawScenario() {
  const scenario = selected();
  const result = resultOf(scenario);
  const ended = result?.status === 'running' ? 'not yet' : result;
  const loaded = Boolean(board.settings);
  region($('heading'), [scenario, ended, isBusy(), loaded], () => (scenario ? heading(scenario) : loaded && welcome()));
  region(
    $('verdict'),
    [scenario, ended, isBusy(), board.proposals, local.tab],
    () => scenario && verdict(scenario, result),
  );
  region($('steps'), [scenario, result], () => scenario && steps(scenario, result));
}
