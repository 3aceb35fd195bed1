// All that the specs import.

import path from 'node:path';
import { test as base } from '@playwright/test';
import { App } from './app.js';
import { installReader } from './reader.js';

export * from './locators.js';
export * from './text.js';
export { expect } from './matchers.js';

/** The `reader=` selector engine. It runs in the page. */
const engine = () => ({
  /** @type {(root: Element, selector: string) => Element[]} */
  queryAll: (root, selector) => Reflect.get(globalThis, 'exportedReader').query(root, selector),
});

/** @typedef {{ app: App, appSettings: import('./app.js').Settings }} Fixtures */
/** @type {typeof base.extend<Fixtures, { reader: void }>} */
const extend = base.extend;

export const test = extend({
  appSettings: [{ root: '.' }, { option: true }],
  reader: [
    async ({ playwright }, use) => use(await playwright.selectors.register('reader', engine)),
    { scope: 'worker', auto: true },
  ],
  app: [
    async ({ context, request, appSettings, baseURL }, use, { config }) => {
      await context.addInitScript(installReader);
      const app = new App(
        await context.newPage(),
        request,
        { ...appSettings, root: path.resolve(config.rootDir, appSettings.root) },
        baseURL ?? '',
      );
      await app.start();
      await use(app);
    },
    { auto: true },
  ],
  // Stands for whichever tab is the current one.
  page: ({ app }, use) =>
    use(
      new Proxy(app.page, {
        get(_, key) {
          const member = Reflect.get(app.page, key);
          return typeof member === 'function' && key !== 'constructor' ? member.bind(app.page) : member;
        },
      }),
    ),
});
