// Advice that names a command or a flag, in terms of the dashboard's own controls.

/** @import { Failure } from '../../../report/html/assets/types' */

/** @type {[RegExp, string][]} */
const CONTROLS = [
  [/retake record --ask \S+/, 'turn on “Ask me” in Settings'],
  [/run\nretake record --force \S+|retake record --force \S+/, 'choose “Record afresh”'],
  [/run\nretake record --accept-state \S+/, 'choose “Accept the new state”'],
  [/run\nretake record \S+|^retake record \S+/, 'choose “Record”'],
  [/run\nretake heal [^\s-]\S*|^retake heal [^\s-]\S*/, 'choose “Heal”'],
  [/with --field NAME=VALUE/, 'under “Values”'],
  [/give --save another file/, 'reword the goal, or move that file'],
];

/** @param {string} text */
export const advice = (text) => CONTROLS.reduce((text, [flag, control]) => text.replace(flag, control), text);

/** @param {Failure} failure */
export const advised = (failure) => ({ ...failure, next: failure.next && advice(failure.next) });
