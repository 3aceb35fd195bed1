// The selected scenario: how it ended, what to do next, and its steps.

/** @import { Child, Failure } from '../../../report/html/assets/types' */
/** @import { Listed, Mode, Result } from './state' */
import { h, mark } from '../../../report/html/assets/dom.js';
import { badges, evidence, failureCard, noted } from '../../../report/html/assets/outcome.js';
import { timeline, times } from '../../../report/html/assets/steps.js';
import { advised } from './advice.js';
import { inspect } from './inspector.js';
import { investigate } from './investigation.js';
import { proposalCard } from './review.js';
import {
  $,
  board,
  groupOf,
  isBusy,
  local,
  needsRecording,
  region,
  resultOf,
  run,
  selected,
  statusOf,
} from './store.js';

/** The failures for which a fix is likely. A false claim or a lost write is more often a bug. */
const HEALABLE = ['missing', 'ambiguous'];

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
      !needsRecording(scenario) &&
        h(
          'button',
          {
            title: 'Drop the recording, and let the agent make a new one',
            disabled: isBusy(),
            onclick: () => run('record', [scenario], 'scenario'),
          },
          'Record afresh',
        ),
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
  const [group, [status]] = [groupOf(scenario), statusOf(scenario)];
  /** @param {Failure} failure */
  const remedy = ({ kind, next }) => {
    const button = (/** @type {string} */ label, /** @type {() => void} */ onclick) =>
      h('button', { disabled: isBusy(), onclick }, label);
    if (kind === 'recording') return offer('record', 'Record it');
    if (needsRecording(scenario) || group) return null;
    if (HEALABLE.includes(kind) && result?.mode !== 'heal') return offer('heal', 'Propose a fix');
    return (
      ['check', 'effect'].includes(kind) &&
      h(
        'div.actions',
        {},
        button('Find the cause', () => investigate(scenario)),
        next?.includes('--accept-state') && button('Accept the new state', () => run('record', [scenario], 'state')),
      )
    );
  };
  const card = () => {
    if (status === 'proposed' && group && scenario.proposal) return proposalCard(group, [scenario.proposal]);
    if (status === 'failed' && result?.failure) {
      const older = group && noted(['An older proposal is waiting under Proposals. It does not answer this failure.']);
      return [failureCard(result, advised(result.failure), remedy(result.failure)), older];
    }
    if (status === 'missing') return banner(scenario.finding ?? '', offer('record', 'Record it'));
    return status === 'failed' && banner('It failed when it last ran.', offer('replay', 'See why'));
  };
  const saved = result?.status === 'passed' && result.wrote ? [`Recorded in ${result.wrote}`] : [];
  return [card(), noted([...saved, ...(result?.notes ?? [])]), result && evidence(result.failure)];
}

/**
 * @param {Listed} scenario
 * @param {Result | undefined} result
 */
function steps(scenario, result) {
  const canRedo = !needsRecording(scenario) && !isBusy();
  const redo = (/** @type {number} */ step) =>
    canRedo &&
    h(
      'button.quiet.redo',
      { 'aria-label': `Record step ${step + 1} afresh`, onclick: () => run('record', [scenario], { step }) },
      'Record afresh',
    );
  const idle = { status: /** @type {const} */ ('idle'), actions: [], checks: [], decisions: [], duration_ms: 0 };
  if (result) return progress(result, redo);
  return timeline(
    scenario.info.steps.map((step) => ({ ...step, ...idle })),
    {},
    { redo },
  );
}

/**
 * @param {Result} result
 * @param {(step: number) => Child} [redo]
 */
export function progress(result, redo) {
  return [timeline(result.steps, result.pictures, { inspect, redo }), result.duration_ms > 0 && times(result)];
}

function welcome() {
  if (local.query) return h('h1', {}, 'No scenario matches');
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
  const status = scenario && statusOf(scenario)[0];
  region($('heading'), [scenario, ended, status, isBusy(), loaded, local.query], () =>
    scenario ? heading(scenario) : loaded && welcome(),
  );
  region(
    $('verdict'),
    [scenario, ended, status, isBusy(), board.proposals, local.tab],
    () => scenario && verdict(scenario, result),
  );
  region($('steps'), [scenario, result, isBusy()], () => scenario && steps(scenario, result));
}
