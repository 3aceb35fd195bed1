// Runs the steps that a project has written in JavaScript or TypeScript. retake puts this file inside the project, so
// that it finds the project's packages, and sends it one line of JSON for each step.

import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { inspect, stripVTControlCharacters } from 'node:util';
import { promiseHooks } from 'node:v8';
import { Worker, isMainThread, parentPort } from 'node:worker_threads';

/**
 * @typedef {object} Order
 * @property {number} index Of the step, among the patterns that were announced.
 * @property {{ url: string, target: string }} devtools
 * @property {number} timeout In milliseconds, for the whole step.
 * @property {number} wait In milliseconds, for each of Playwright's actions.
 * @property {Record<string, string>} args
 * @property {string[][] | null} table
 * @property {string | null} doc_string
 * @property {Record<string, unknown>} remembered
 * @property {Record<string, string>} variables
 * @property {string} base_url
 */

/** Tells a reply from whatever a step's own child processes print. */
const MARK = '\u001eretake ';

/** @param {object} message */
const line = (message) => `\n${MARK}${JSON.stringify(message)}\n`;

/** @param {string} frame */
const isTheProjects = (frame) =>
  /:\d+:\d+\)?$/.test(frame) && !/node:|[\\/]node_modules[\\/]|[\\/]\.retake[\\/]/.test(frame);

/** @param {string} line */
const isFrame = (line) => /^\s+at /.test(line);

/** @param {unknown} error What was thrown, which is described with only the project's own frames. */
function describe(error) {
  if (!(error instanceof Error)) return `the step threw ${inspect(error)}`;
  const frames = (error.stack ?? '').split('\n').filter(isFrame).filter(isTheProjects);
  const message = error.name === 'Error' ? error.message : `${error.name}: ${error.message}`;
  return stripVTControlCharacters([message.trimEnd(), ...frames].join('\n'));
}

/** @param {string[]} names The first of these packages that the project has. */
async function installed(...names) {
  for (const name of names) {
    try {
      return await import(name);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    }
  }
}

/** @param {string[]} files */
async function load(files) {
  if (files.some((file) => /\.[cm]?ts$/.test(file))) {
    const loaders = [await installed('tsx/cjs/api'), await installed('tsx/esm/api')];
    loaders.forEach((loader) => loader?.register());
    if (!loaders[0] && !Reflect.get(process.features, 'typescript')) {
      throw new Error('TypeScript needs Node 22.18 or later, or: npm install --save-dev tsx');
    }
  }
  /** @type {[string, Function][]} */
  const steps = [];
  for (const file of files) {
    let { default: exported } = await import(pathToFileURL(file).href).catch((error) => {
      throw new Error(`in ${file}, ${describe(error)}`);
    });
    // TypeScript that was compiled to CommonJS wraps it once more.
    if (exported?.__esModule) exported = exported.default;
    const entries = Object.entries(exported ?? {});
    if (!entries.length || entries.some(([, step]) => typeof step !== 'function')) {
      throw new Error(`the default export of ${file} must map each pattern to a function`);
    }
    steps.push(...entries);
  }
  return steps;
}

/**
 * @param {import('@playwright/test').Browser} browser
 * @param {Order} order
 */
async function currentPage(browser, { devtools, wait, base_url }) {
  const [context] = browser.contexts();
  context.setDefaultTimeout(wait);
  context.setDefaultNavigationTimeout(0);
  for (const page of context.pages()) {
    const session = await context.newCDPSession(page);
    if ((await session.send('Target.getTargetInfo')).targetInfo.targetId !== devtools.target) continue;
    // A context that Playwright did not make has no base URL.
    const goto = page.goto.bind(page);
    page.goto = (url, options) => goto(new URL(url, base_url).href, options);
    return page;
  }
  throw new Error("the scenario's page has closed");
}

/**
 * Rejects at the time limit, with the place at which the step is waiting.
 * @param {() => Promise<unknown>} work
 * @param {number} timeout
 */
async function limited(work, timeout) {
  /** @type {Map<Promise<unknown>, Error>} */
  const pending = new Map();
  const stop = promiseHooks.createHook({
    init: (promise) => void pending.set(promise, new Error()),
    settled: (promise) => void pending.delete(promise),
  });
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => {
      const waits = [...pending.values()].filter((made) => made.stack?.split('\n').some(isTheProjects));
      reject(Object.assign(new Error(overdue(timeout)), { stack: waits.at(-1)?.stack }));
    }, timeout);
  });
  try {
    return await Promise.race([work(), late]);
  } finally {
    stop();
    clearTimeout(timer);
  }
}

/** @param {number} timeout */
function overdue(timeout) {
  return `the step did not finish within ${timeout / 1000} s (timeouts.script)`;
}

/** A step that never yields stops this thread's timers too, so another thread reports where it is. */
async function watchForBusyLoops() {
  const { Session } = await import('node:inspector');
  /** @param {number} timeout */
  const report = (timeout) => {
    const [session, files] = [new Session(), new Map()];
    session.connectToMainThread();
    session.on('Debugger.scriptParsed', ({ params }) => files.set(params.scriptId, params.url));
    session.on('Debugger.paused', ({ params }) => {
      const frames = params.callFrames.map(({ functionName, location: { scriptId, lineNumber, columnNumber = 0 } }) => {
        return `    at ${functionName} (${files.get(scriptId)}:${lineNumber + 1}:${columnNumber + 1})`;
      });
      writeSync(1, line({ error: [overdue(timeout), ...frames.filter(isTheProjects)].join('\n') }));
    });
    session.post('Debugger.enable', () => session.post('Debugger.pause'));
  };
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  parentPort?.on('message', (timeout) => {
    clearTimeout(timer);
    if (timeout) timer = setTimeout(report, timeout + 2000, timeout);
  });
}

async function serve() {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  process.setSourceMapsEnabled(true);
  /** @type {unknown[]} What a missing `await` or a listener threw. */
  const strays = [];
  process.on('uncaughtException', (error) => strays.push(error));
  const watcher = new Worker(new URL(import.meta.url));
  let playwright, steps;
  try {
    playwright = await installed('@playwright/test', 'playwright', 'playwright-core');
    if (!playwright) throw new Error('step files need Playwright: npm install --save-dev @playwright/test');
    steps = await load(process.argv.slice(2));
  } catch (error) {
    return write(line({ error: describe(error) }));
  }
  write(line({ patterns: steps.map(([pattern]) => pattern) }));

  for await (const text of createInterface({ input: process.stdin })) {
    /** @type {Order} */
    const order = JSON.parse(text);
    const { args, table, doc_string: docString, remembered, variables, base_url: baseURL } = order;
    try {
      const browser = await playwright.chromium.connectOverCDP(order.devtools.url, { noDefaults: true });
      const step = { page: await currentPage(browser, order), args, table, docString, remembered, variables, baseURL };
      watcher.postMessage(order.timeout);
      // As `() => locator.isVisible()` does, which would otherwise check nothing.
      if ((await limited(() => steps[order.index][1](step), order.timeout)) === false) {
        throw new Error('the step returned false');
      }
      await browser.close();
      await sleep(10);
      if (strays.length) throw new Error(`outside what the step awaited: ${describe(strays[0])}`);
      write(line({ remembered }));
    } catch (error) {
      write(line({ error: describe(error) }));
    }
    watcher.postMessage(0);
  }
  process.exit();
}

await (isMainThread ? serve() : watchForBusyLoops());
