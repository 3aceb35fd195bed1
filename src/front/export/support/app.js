// The app under test: its reset and state, and the actions that take more than one call.

import { execFileSync } from 'node:child_process';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { named } from './locators.js';
import { dialogTexts, expect, read } from './matchers.js';
import { covers, stateChanges } from './state.js';
import { expand, memory, whole, words } from './text.js';

/** @typedef {import('@playwright/test').Locator} Locator */
/** @typedef {import('@playwright/test').Page} Page */
/** @typedef {{ url?: string, command?: string[], headers?: Record<string, string>, timeout: number }} Endpoint */
/**
 * @typedef {object} Settings `use.appSettings` in playwright.config.js. In its values, `$NAME` is a secret or variable.
 * @property {string} root The project's folder, from that of the tests.
 * @property {Endpoint} [reset]
 * @property {Endpoint} [state]
 * @property {string[]} [stateIgnore] JSON Pointers to what may differ between runs.
 * @property {string} [folder] Files that stand for the app.
 * @property {string[]} [secrets] Environment variables.
 * @property {Record<string, string>} [variables]
 * @property {Record<string, string>} [headers] Sent only to the app.
 */

/** How long the network must have been quiet before an absence or a count is trusted. */
const QUIET = 300;

/** @param {string} text */
const withVariables = (text) => text.replace(/\$\w+/g, (name) => memory.get(name) ?? name);

/** @param {Record<string, string>} values */
const allWithVariables = (values = {}) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, withVariables(value)]));

export class App {
  /** @type {import('@playwright/test').Dialog | undefined} One that waits for an answer. */
  #dialog;
  #asks = false;
  /** @type {import('@playwright/test').Download[]} */
  #downloads = [];
  /** @type {Set<import('@playwright/test').Request>} */
  #pending = new Set();
  #busyAt = 0;
  /** @type {Map<string, number>} By address. */
  #statuses = new Map();
  /** @type {Page[]} The open tabs, in the order in which they were the current one. */
  #visited = [];
  /** @type {unknown} */
  #stateBefore;
  #reply = '';

  /**
   * @param {Page} page
   * @param {import('@playwright/test').APIRequestContext} request
   * @param {Settings} settings
   * @param {string} baseURL
   */
  constructor(page, request, settings, baseURL) {
    this.#enter(page);
    this.request = request;
    this.settings = settings;
    this.base = new URL(baseURL);
    this.prefix = this.base.pathname.replace(/\/([^/]*\.[a-z][^/]*)?$/i, '');
  }

  /** The current tab. */
  get page() {
    return this.#visited[this.#visited.length - 1];
  }

  /** Resets the app, and opens its first page. */
  async start() {
    const { secrets = [], variables = {}, reset, state, folder, headers } = this.settings;
    const unique = Array.from({ length: 10 }, () => String.fromCharCode(97 + Math.random() * 26)).join('');
    memory.clear();
    for (const name of secrets) {
      if (!process.env[name]) throw new Error(`The environment variable ${name} is not set`);
      memory.set(`$${name}`, process.env[name]);
    }
    for (const [name, value] of Object.entries(variables)) {
      memory.set(`$${name}`, withVariables(value).replaceAll('{unique}', unique));
    }
    if (reset) await this.#call(reset, 'POST');
    if (state) this.#stateBefore = await this.state();
    if (folder || headers) {
      await this.page.context().route(
        (url) => url.origin === this.base.origin,
        (route) => this.#serve(route),
      );
    }
    this.#watchRequests(this.page.context().on('page', (page) => this.#enter(page)));
    await this.open('');
  }

  /** @param {string} address Also waits for what the page asks for as it starts, before which a form may not work. */
  async open(address) {
    await this.page.goto(this.url(address));
    await this.#rest();
  }

  /** @param {import('@playwright/test').Route} route */
  async #serve(route) {
    const { folder, headers, root } = this.settings;
    if (!folder) return route.continue({ headers: { ...route.request().headers(), ...allWithVariables(headers) } });
    const inside = path.posix.join('/', decodeURIComponent(new URL(route.request().url()).pathname));
    let file = path.join(path.resolve(root, folder), inside.replaceAll('\\', '_'));
    if ((await stat(file).catch(() => null))?.isDirectory()) file = path.join(file, 'index.html');
    await route.fulfill((await stat(file).catch(() => null)) ? { path: file } : { status: 404 });
  }

  /** @param {import('@playwright/test').BrowserContext} context */
  #watchRequests(context) {
    const ended = (/** @type {import('@playwright/test').Request} */ request) => {
      if (this.#pending.delete(request)) this.#busyAt = Date.now();
    };
    context.on('request', (request) => /fetch|xhr|document/.test(request.resourceType()) && this.#pending.add(request));
    context.on('requestfinished', ended).on('requestfailed', ended);
    context.on('response', (response) => {
      if (response.request().isNavigationRequest()) this.#statuses.set(response.url(), response.status());
    });
  }

  /** @param {Page} page A new tab, which is the current one until it closes. */
  #enter(page) {
    this.#visited.push(page);
    page.on('close', () => (this.#visited = this.#visited.filter((other) => other !== page)));
    page.on('download', (download) => this.#downloads.push(download));
    page.on('dialog', (dialog) => {
      dialogTexts.set(page, [dialog.message()]);
      if (this.#asks && dialog.type() !== 'alert') this.#dialog = dialog;
      else void (/alert|beforeunload/.test(dialog.type()) ? dialog.accept() : dialog.dismiss());
    });
  }

  /** @type {(endpoint: Endpoint, method: string) => Promise<string>} */
  async #call({ url = '', command, headers, timeout }, method) {
    if (command) {
      const [program, ...args] = command.map((word) => word.replace(/\$\w+/g, (it) => this.#secret(it)));
      const env = { ...process.env, RETAKE_BASE_URL: this.base.href, RETAKE_WORKER: '0' };
      return execFileSync(program, args, { cwd: this.settings.root, env, timeout, encoding: 'utf8' });
    }
    const address = this.url(withVariables(url));
    const shared = new URL(address).origin === this.base.origin ? this.settings.headers : {};
    const options = { method, headers: allWithVariables({ ...shared, ...headers }), timeout, maxRedirects: 0 };
    const response = await this.request.fetch(address, options);
    await expect(response).toBeOK();
    return response.text();
  }

  /** @param {string} name */
  #secret(name) {
    return (this.settings.secrets?.includes(name.slice(1)) && memory.get(name)) || name;
  }

  /** @param {string} address A path is under that of the base URL, unless it starts with that already. */
  url(address) {
    const isBelow = !address.startsWith('/') || address.startsWith('//') || `${address}/`.startsWith(`${this.prefix}/`);
    const base = /^([?#]|$)/.test(address) ? this.base : new URL(`${this.prefix}/`, this.base);
    return new URL(isBelow ? address : this.prefix + address, base).href;
  }

  /** @param {string} address */
  #relative(address) {
    const start = [this.base.origin + this.prefix, this.base.origin].find((it) => `${address}/`.startsWith(`${it}/`));
    return start ? address.slice(start.length) || '/' : address;
  }

  /** @param {string} template The query and fragment count only if they are given. */
  at(template) {
    const given = template.replaceAll('{#}', '');
    const ignored = new RegExp(`[${[...'?#'].filter((it) => !given.includes(it) && !given.includes('{*}')).join('')}]`);
    const pattern = whole(template.replace(/\/$/, ''));
    return (/** @type {URL} */ url) =>
      pattern.test(decodeURIComponent(this.#relative(url.href).split(ignored)[0]).replace(/\/$/, ''));
  }

  /**
   * Holds an action to the writes that it caused when it was recorded.
   * @param {string[]} writes Each is a method and a path.
   * @param {() => Promise<unknown>} action
   */
  async sends(writes, action, mustSucceed = true) {
    const arrival = (/** @type {string} */ write) =>
      this.page
        .context()
        .waitForEvent('response', (response) => {
          const { pathname } = new URL(response.url());
          const sent = `${response.request().method()} ${this.#relative(this.base.origin + pathname)}`;
          return whole(write).test(sent) && (response.status() < 400 || !mustSucceed);
        })
        .catch((cause) => Promise.reject(new Error(`${write} was not sent, or was turned down`, { cause })));
    const arrivals = Promise.all(writes.map(arrival));
    arrivals.catch(() => {});
    await action();
    await arrivals;
    await this.#rest();
  }

  /** @type {(writes: string[], action: () => Promise<unknown>) => Promise<void>} Whatever the app answers. */
  tries(writes, action) {
    return this.sends(writes, action, false);
  }

  async #rest() {
    const start = Date.now();
    const isBusy = () => this.#pending.size > 0 || Date.now() - Math.max(start, this.#busyAt) < QUIET;
    while (isBusy() && Date.now() - start < 10 * QUIET) await sleep(25);
  }

  /** Anything is absent from a page that is still loading, and from an error page. */
  async settled() {
    await this.#rest();
    await this.page.waitForLoadState();
    expect(this.#statuses.get(this.page.url().split('#')[0]) ?? 200, "the page's HTTP status").toBeLessThan(400);
  }

  /** @param {Locator} found Gives a check that it was there at some action or assertion since now. */
  async watch(found) {
    let wasThere = false;
    const first = found.filter({ visible: true }).first();
    await this.page.addLocatorHandler(first, async () => void (wasThere = true), { noWaitAfter: true, times: 1 });
    return () => expect(wasThere, 'what has gone was there earlier').toBe(true);
  }

  /** @param {Locator} links Several may match, if all lead to one address. */
  async follow(links) {
    await links.first().waitFor();
    const addresses = await links.evaluateAll((all) => all.map((link) => String(Reflect.get(link, 'href'))));
    const areSame = new Set(addresses).size === 1 && /^http.*[^#]$/.test(addresses[0]);
    await (areSame ? links.first() : links).click();
    if (!this.#asks) await this.#rest();
  }

  /** @type {(field: Locator, text: string) => Promise<void>} Also for an editor, and for a row of one-digit boxes. */
  async fill(field, text) {
    const takesKeys = await field.evaluate(
      (it) => Reflect.get(it, 'maxLength') === 1 || it.clientWidth < 3 || !!Reflect.get(it, 'editContext'),
    );
    if (!takesKeys) return field.fill(text);
    await field.press('ControlOrMeta+a');
    await this.page.keyboard.type(text);
  }

  /** @type {(list: Locator, options: string[]) => Promise<void>} For a native list, or one that a script makes. */
  async select(list, options) {
    if (await list.evaluate((it) => it.matches('select'))) {
      for (const option of options) await expect(list).toOffer(option);
      const labels = await list.locator('option').allTextContents();
      const indexes = options.map((option) => ({ index: labels.findIndex((it) => whole(option).test(it)) }));
      return void (await list.selectOption(indexes));
    }
    for (const option of options) {
      const choice = this.page.getByRole('option', named(option));
      if (!(await choice.isVisible())) await list.click();
      await choice.click();
    }
  }

  /** @type {(target: Locator, files: string[]) => Promise<void>} To a file input, what opens one, or a drop zone. */
  async upload(target, files) {
    files = files.map((file) => path.resolve(this.settings.root, file));
    if (await target.evaluate((it) => it.matches('input[type=file]'))) return target.setInputFiles(files);
    const opened = this.page.waitForEvent('filechooser', { timeout: 1500 }).catch(() => null);
    await target.click();
    await ((await opened)?.setFiles(files) ?? target.drop({ files }));
  }

  /** @type {(control: Locator, isOpen: boolean) => Promise<void>} */
  async setExpanded(control, isOpen) {
    const isSo = () => control.evaluate((it) => (it.ariaExpanded ?? String(it.closest('details')?.open)) === 'true');
    if ((await isSo()) !== isOpen) await control.click();
    await expect.poll(isSo).toBe(isOpen);
  }

  /** Clicks where there is no control and no pop-up. */
  async clickOutside() {
    const spot = await this.page.evaluate(() => {
      const isFree = (/** @type {number[]} */ [x, y]) => {
        const there = document.elementFromPoint(x, y);
        return there && !there.closest('a, button, input, label, [role]:not([role=main])');
      };
      return [0.5, 0.9, 0.1].flatMap((y) => [2, innerWidth - 20].map((x) => [x, y * innerHeight])).find(isFree);
    });
    if (!spot) throw new Error('There is no empty spot to click');
    await this.page.mouse.click(spot[0], spot[1]);
  }

  /** @type {(box: Locator, way: string, until?: Locator) => Promise<void>} */
  async scroll(box, way, until) {
    const once = () =>
      box.evaluate((outer, way) => {
        const scrolls = (/** @type {Element} */ it) =>
          /auto|scroll/.test(getComputedStyle(it).overflow) &&
          (it.scrollHeight > it.clientHeight || it.scrollWidth > it.clientWidth);
        const all = outer.matches('html') ? [] : [outer, ...outer.querySelectorAll('*')];
        const inner = all.find(scrolls) ?? document.documentElement;
        const moves = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0], top: [0, -1e4], bottom: [0, 1e4] };
        const [x, y] = Reflect.get(moves, way);
        inner.scrollBy(x * 0.8 * inner.clientWidth, y * 0.8 * inner.clientHeight);
      }, way);
    if (!until) return once();
    const isThere = async () => (await until.count()) > 0 || (await once(), false);
    await expect.poll(isThere, { intervals: [100], timeout: 30_000 }).toBe(true);
  }

  /** @param {() => Promise<unknown>} action May make the browser ask something, which `answer` then answers. */
  async asking(action) {
    this.#asks = true;
    const done = action();
    done.catch(() => {});
    await Promise.race([done, this.page.waitForEvent('dialog', { timeout: 0 }).catch(() => {})]);
    if (!this.#dialog) await this.#rest();
  }

  /** @type {(field: Locator, text: string) => Promise<void>} In the browser's prompt, or else in the page's field. */
  async reply(field, text) {
    if (this.#dialog) this.#reply = text;
    else await this.fill(field, text);
  }

  /** @param {'OK' | 'Cancel'} button Of the browser's dialog, or else of the page. */
  async answer(button) {
    const [dialog, reply] = [this.#dialog, this.#reply];
    [this.#dialog, this.#asks, this.#reply] = [undefined, false, ''];
    dialogTexts.delete(this.page);
    if (!dialog) return this.page.getByRole('button', named(button)).click();
    await (button === 'OK' ? dialog.accept(reply || dialog.defaultValue()) : dialog.dismiss());
  }

  /** @param {'first' | 'newest' | 'previous'} which */
  async switchTab(which) {
    const tabs = () => this.page.context().pages();
    if (which === 'newest') await expect.poll(() => tabs().length).toBeGreaterThan(1);
    const previous = this.#visited.findLast((page) => page !== this.page);
    const page = { first: tabs()[0], newest: tabs().at(-1), previous }[which];
    if (!page) throw new Error(`There is no ${which} tab`);
    this.#visited.push(page);
  }

  /** @type {(name: string, scope: Locator, from: { label?: string, text?: string, count?: true }) => Promise<void>} */
  async remember(name, scope, { label, text, count }) {
    await this.settled();
    const look = async () => {
      if (count) return [String(await scope.count())];
      const found = (await read(scope, label ? 'labelled' : text ? 'lines' : 'value', label)).flat();
      return [...new Set(text ? found.flatMap((line) => whole(text).exec(line)?.[1] ?? []) : found)];
    };
    await expect.poll(look).toHaveLength(1);
    memory.set(name.toLowerCase(), (await look())[0]);
  }

  /** @type {(name: string, contains?: string) => Promise<void>} */
  async downloaded(name, contains) {
    const find = () => this.#downloads.findLast((it) => whole(name).test(it.suggestedFilename()));
    await expect.poll(() => !!find(), `${expand(name)} is downloaded`).toBe(true);
    const content = await readFile((await find()?.path()) ?? '', 'utf8');
    if (contains) expect(content).toMatch(words(contains));
  }

  /** The app's own account of itself, or the text at a JSON Pointer in it. */
  async state(pointer = '') {
    if (!this.settings.state) throw new Error('The settings have no `state`');
    let value = JSON.parse((await this.#call(this.settings.state, 'GET')).trim());
    for (const key of pointer.split('/').slice(1)) value = value?.[key.replaceAll('~1', '/').replaceAll('~0', '~')];
    return !pointer || typeof value === 'string' ? value : JSON.stringify(value);
  }

  /**
   * The state has changed in just this way since the reset.
   * @param {Record<string, unknown>} changes By JSON Pointer, in which `*` is a generated key.
   * @param {string[]} varying Pointers whose values differ between runs.
   */
  async changedState(changes, varying = []) {
    await this.#rest();
    const counts = (/** @type {string} */ pointer) => !this.settings.stateIgnore?.some((it) => covers(it, pointer));
    const actual = stateChanges(this.#stateBefore, await this.state());
    /** @param {[string, unknown][]} all */
    const steady = (all) =>
      Object.fromEntries(all.filter(([at]) => counts(at) && !varying.some((it) => covers(it, at))));
    expect(steady(actual)).toEqual(steady(Object.entries(changes)));
    for (const pattern of varying.filter((it) => it.includes('*') && counts(it))) {
      const sorted = (/** @type {unknown[]} */ values) => values.map((it) => JSON.stringify(it)).sort();
      const values = actual.filter(([at]) => covers(pattern, at)).map((pair) => pair[1]);
      expect(values, pattern).not.toEqual([]);
      const recorded = values.length === 1 ? [changes[pattern]] : [changes[pattern]].flat();
      if (pattern in changes) expect(sorted(values), pattern).toEqual(sorted(recorded));
    }
  }
}
