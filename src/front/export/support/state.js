// Compares two readings of the app's state.

import { isDeepStrictEqual } from 'node:util';

/** @type {(value: unknown) => Record<string, unknown> | null} */
const members = (value) => (typeof value === 'object' && value ? { ...value } : null);

/** @type {(before: unknown, after: unknown, pointer?: string) => [string, unknown][]} Null means removed. */
export function stateChanges(before, after, pointer = '') {
  if (isDeepStrictEqual(before, after)) return [];
  const [old, now] = [members(before) ?? {}, members(after)];
  const keys = Object.keys({ ...now, ...old });
  if (!now || !keys.length) return [[pointer, after]];
  const below = (/** @type {string} */ key) => `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
  return keys.flatMap((key) => stateChanges(old[key] ?? null, now[key] ?? null, below(key)));
}

/** @type {(pattern: string, pointer: string) => boolean} Whether it names this pointer, or one above it. */
export function covers(pattern, pointer) {
  const segments = pointer.split('/');
  return pattern.split('/').every((wanted, n) => n < segments.length && (wanted === '*' || wanted === segments[n]));
}
