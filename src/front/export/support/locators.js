// Locators for what `getByRole` alone cannot say.

import { expand, whole, words } from './text.js';

/** @typedef {import('@playwright/test').Locator} Locator */
/** @typedef {import('@playwright/test').Page | import('@playwright/test').FrameLocator | Locator} Scope */

/** @type {(scope: Scope, kind: string, pattern?: RegExp, mark?: string) => Locator} One of the queries in reader.js. */
const query = (scope, kind, pattern, mark) =>
  scope.locator(`reader=${encodeURIComponent(JSON.stringify([kind, pattern?.source, mark])).replaceAll("'", '%27')}`);

/** @param {string} name The whole name, for `getByRole`. */
export const named = (name) => ({ name: whole(name) });

/** @type {(scope: Scope, name: string) => Locator} By its role, or an `a` with no address, which has none. */
export const link = (scope, name) =>
  scope.getByRole('link', named(name)).or(query(scope.locator('a:not([href], [role]):visible'), 'called', whole(name)));

/**
 * A control by its name or, if it has none, by its caption or icon.
 * @type {(scope: Scope, role: Parameters<Locator['getByRole']>[0], name: string) => Locator}
 */
export const control = (scope, role, name) =>
  (role === 'link' ? link(scope, name) : scope.getByRole(role, named(name))).or(
    query(role === 'link' ? scope.locator('a:visible') : scope.getByRole(role), 'hinted', whole(name), expand(name)),
  );

/** @type {(scope: Scope, name: string) => Locator} Something with no role that reacts to clicks. */
export const clickable = (scope, name) => query(scope, 'clickable', whole(name), expand(name));

/** @type {(scope: Scope, text: string) => Locator} */
export const text = (scope, text) => query(scope, 'text', whole(text));

/** @type {(scope: Scope, text: string) => Locator} */
export const textWith = (scope, text) => query(scope, 'text', words(text));

/** @param {Scope} scope */
export const anything = (scope) => query(scope, 'any');

/** @param {Scope} scope Those with no role of their own. */
export const blocks = (scope) => query(scope, 'block');

/** @param {Scope} scope Blocks that look alike, at any depth. */
export const items = (scope) => query(scope, 'item');

/** @param {Scope} scope Those that lie in no other. */
export const outerItems = (scope) => query(scope, 'outerItem');

/** @param {Locator} rows Without headers and totals. */
export const records = (rows) => query(rows, 'record');

/** @type {(found: Locator, name: string) => Locator} Those with this as a whole piece of their text. */
export const called = (found, name) => query(found, 'called', whole(name));

/** @type {(found: Locator, name: string) => Locator} Cells with this text, or in the column of this name. */
export const inColumn = (found, name) => query(found, 'column', whole(name));

/** @type {(found: Locator, text: string) => Locator} */
export const saying = (found, text) => query(found, 'says', words(text));

/** @type {(found: Locator, mark: string) => Locator} By an id, a name attribute, a placeholder or class words. */
export const marked = (found, mark) => query(found, 'marked', undefined, mark);

/** @type {(found: Locator, heading: string) => Locator} */
export const under = (found, heading) => query(found, 'under', whole(heading));

/** @type {(scope: Scope, find: (scope: Scope) => Locator) => Locator} The matches that hold no other match. */
export function innermost(scope, find) {
  const found = find(scope);
  return found.filter({ hasNot: find(found.page()) });
}

/** @type {(scope: Scope, name: string) => import('@playwright/test').FrameLocator} */
export const frame = (scope, name) =>
  scope
    .locator('iframe')
    .and(scope.getByTitle(whole(name)).or(scope.getByLabel(whole(name))))
    .contentFrame();
