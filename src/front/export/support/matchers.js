// Assertions about what a page shows. Each keeps trying for the usual time, and fails if its subject is missing, even
// under `.not`.

import { setTimeout as sleep } from 'node:timers/promises';
import { expect as base } from '@playwright/test';
import { amount, equals, expand, whole, words } from './text.js';

/** @typedef {import('@playwright/test').Locator} Locator */
/** @typedef {import('@playwright/test').Page} Page */
/** @typedef {import('@playwright/test').ExpectMatcherState} State */
/** @typedef {{ is?: string, isNot?: string, contains?: string } & Partial<Record<keyof LIMITS, string>>} Wanted */

/** @type {WeakMap<Page, string[]>} What the browser's own dialogs have said last. */
export const dialogTexts = new WeakMap();

/** @type {Record<'above' | 'atLeast' | 'below' | 'atMost', (a: number, b: number) => boolean>} */
const LIMITS = { above: (a, b) => a > b, atLeast: (a, b) => a >= b, below: (a, b) => a < b, atMost: (a, b) => a <= b };

/**
 * Calls a function of reader.js on each match.
 * @type {(found: Locator, what: 'lines' | 'announced' | 'value' | 'pieces' | 'labelled', name?: string) => Promise<string[][]>}
 */
export const read = (found, what, name = '') =>
  found.evaluateAll(
    (elements, { what, name }) =>
      elements.map((element) => [Reflect.get(globalThis, 'exportedReader')[what](element, name)].flat()),
    { what, name: whole(name) },
  );

/**
 * @template T
 * @param {State} state
 * @param {unknown} expected
 * @param {() => Promise<T[]>} look Gives nothing while the subject is missing.
 * @param {(found: T[]) => boolean} holds
 */
async function eventually({ isNot, timeout }, expected, look, holds) {
  for (const deadline = Date.now() + timeout; ; await sleep(50)) {
    // A page that is navigating cannot be read.
    const found = await look().catch((error) => (Date.now() < deadline ? [] : Promise.reject(error)));
    const pass = found.length ? holds(found) : isNot;
    if (pass !== isNot || Date.now() > deadline) {
      const shown = found.length ? JSON.stringify(found).slice(0, 1500) : 'nothing that matches';
      return { pass, message: () => `Expected: ${isNot ? 'not ' : ''}${JSON.stringify(expected)}\nFound: ${shown}` };
    }
  }
}

/** @type {(shown: string, wanted: Wanted) => boolean} */
const fits = (shown, { is, isNot, contains, ...limits }) =>
  (is === undefined || equals(shown, is)) &&
  (isNot === undefined || !equals(shown, isNot)) &&
  (contains === undefined || words(contains).test(shown)) &&
  Object.entries(limits).every(([key, limit]) => Reflect.get(LIMITS, key)(amount(shown), amount(expand(limit))));

/** @type {(scope: Page | Locator, orFaded?: boolean) => Promise<string[]>} */
async function shown(scope, orFaded = false) {
  if (!('frames' in scope)) return (await read(scope, 'lines')).map((lines) => lines.join('\n'));
  const lines = await Promise.all(scope.frames().map((frame) => read(frame.locator('body'), 'lines')));
  const faded = orFaded ? [await read(element(scope), 'announced'), dialogTexts.get(scope) ?? []] : [];
  return lines.flat(2).length ? [[lines, faded].flat(3).join('\n')] : [];
}

/** @param {Page | Locator} scope */
const element = (scope) => ('frames' in scope ? scope.locator('body') : scope);

export const expect = base.extend({
  /** @type {(this: State, scope: Page | Locator, text: string) => ReturnType<typeof eventually>} */
  toSay(scope, text) {
    const pattern = words(text);
    return eventually(
      this,
      text,
      () => shown(scope, !this.isNot),
      (texts) => texts.some((it) => pattern.test(it)),
    );
  },

  /** @type {(this: State, scope: Page | Locator, texts: string[]) => ReturnType<typeof eventually>} */
  toSayInOrder(scope, texts) {
    return eventually(
      this,
      texts,
      () => shown(scope),
      (found) => {
        const places = texts.map((text) => found.join('\n').search(words(text)));
        return places.every((place, n) => place > (places[n - 1] ?? -1));
      },
    );
  },

  /** @type {(this: State, found: Locator, wanted: Wanted) => ReturnType<typeof eventually>} */
  toRead(found, wanted) {
    const look = async () => ((await found.count()) === 1 ? read(found, 'value') : []);
    return eventually(this, wanted, look, ([[value]]) => fits(value, wanted));
  },

  /** @type {(this: State, scope: Page | Locator, label: string, wanted: Wanted) => ReturnType<typeof eventually>} */
  toHaveLabelled(scope, label, wanted) {
    const look = async () => (await read(element(scope), 'labelled', label)).flat();
    return eventually(this, { label, ...wanted }, look, (values) => values.every((value) => fits(value, wanted)));
  },

  /**
   * Each row is shown by a record of its own.
   * @param {Locator} records
   * @param {string[][]} rows
   * @param {{ columns?: string[], only?: boolean, ordered?: boolean }} how
   */
  toShowRows(records, rows, { columns = [], only = false, ordered = false } = {}) {
    const look = async () => {
      const cells = await Promise.all(columns.map((column) => read(records, 'labelled', column)));
      return (await read(records, 'pieces')).map((pieces, n) => rows[0].map((_, x) => cells[x]?.[n] ?? pieces));
    };
    return eventually(this, rows, look, (found) => {
      /** @type {number[]} */
      const taken = [];
      for (const row of rows) {
        const isFree = (/** @type {number} */ n) => !taken.includes(n) && !(ordered && n < (taken.at(-1) ?? 0));
        const shows = (/** @type {string[][]} */ record) =>
          row.every((cell, x) =>
            cell ? record[x].some((it) => equals(it, cell)) : !columns[x] || record[x][0] === '',
          );
        taken.push(found.findIndex((record, n) => isFree(n) && shows(record)));
      }
      return !taken.includes(-1) && (!only || found.length === rows.length);
    });
  },

  /** @type {(this: State, records: Locator, text: string, column?: string) => ReturnType<typeof eventually>} */
  toEachSay(records, text, column) {
    const look = () => read(records, column ? 'labelled' : 'lines', column);
    return eventually(this, text, look, (found) => found.every((lines) => words(text).test(lines.join('\n'))));
  },

  /** @type {(this: State, records: Locator, column: string, way: 'rising' | 'falling') => ReturnType<typeof eventually>} */
  toBeSortedBy(records, column, way) {
    return eventually(
      this,
      { column, way },
      () => read(records, 'labelled', column),
      (found) => {
        const values = way === 'rising' ? found.flat() : found.flat().reverse();
        const areAmounts = !values.map(amount).some(Number.isNaN);
        const rises = (/** @type {string} */ a, /** @type {string} */ b) =>
          areAmounts ? amount(a) <= amount(b) : a.toLowerCase() <= b.toLowerCase();
        return (
          values.length === found.length && values.length > 1 && values.slice(1).every((b, n) => rises(values[n], b))
        );
      },
    );
  },

  /** @type {(this: State, list: Locator, option: string) => ReturnType<typeof eventually>} */
  toOffer(list, option) {
    const look = () => list.locator('option, [role=option]').allTextContents();
    return eventually(this, option, look, (options) => options.some((it) => whole(option).test(it)));
  },
});
