// Tracks the timers and requests that an input or the page's load started, so that settling can wait for them.
{
  const retake = globalThis.__retake;
  const now = performance.now.bind(performance);

  const LONGEST_TIMER = 1500;
  const LONGEST_CHAIN = 2000;
  const LONGEST_REQUEST = 5000;
  /** A timer up to this long only yields, and does not wait for anything. */
  const INSTANT = 10;
  const FRAME = 16;
  /** How much yielding in a row still counts as the immediate effect of an input. */
  const BRIEF = 2 * FRAME;
  /** A page that waits longer than this as it loads is no longer setting itself up. */
  const SLOW = 500;

  /**
   * The line of work that led to the running code.
   * @typedef {object} Chain
   * @property {number} born When its input came, or its first work began.
   * @property {boolean} loading Whether the page's load began it, rather than an input.
   * @property {number} waited The sum of its timers.
   * @property {number} yielded The sum of its timers since its last request.
   * @property {boolean} [answered] Whether a request's answer is among its steps.
   * @property {string[]} steps What it has done, by which a poll is known.
   */
  /**
   * @typedef {object} Work
   * @property {string} what As the log words it.
   * @property {boolean} brief
   * @property {number} until When waiting for it is given up.
   * @property {() => void} [hurry] Fires it now, if it is a slow timer from the page's load.
   */

  /** @type {Map<unknown, Work>} */
  const pending = new Map();
  /** Null in background work, and undefined where no tracked work led to the running code.
   * @type {Chain | null | undefined} */
  let running;
  let turn = 0;
  let touched = false;
  let answered = false;
  let messages = 0;
  let observing = false;
  let wake = () => {};

  /** Promises carry no context, so a chain stays current until the task that resumed it has ended.
   * @param {Chain | null | undefined} chain */
  function resume(chain) {
    running = chain;
    const mine = ++turn;
    retake.nextTask().then(() => mine === turn && (running = undefined));
  }

  for (const type of ['pointermove', 'pointerdown', 'pointerup', 'keydown', 'input', 'change', 'drop']) {
    retake.listen(type, (event) => {
      if (!event.isTrusted) return;
      touched = true;
      answered = false;
      running = undefined;
    });
  }
  const { run } = retake;
  retake.run = (name, parameters) => {
    running = undefined;
    return run(name, parameters);
  };

  /** The running chain with one more step, or null if that makes it background work.
   * @param {string} step @param {number | null} delay Null for a request. @returns {Chain | null} */
  function extend(step, delay) {
    if (running === null) return null;
    const from = running ?? { born: now(), loading: !touched, waited: 0, yielded: 0, steps: [] };
    const cost = delay === null ? 0 : Math.max(delay, 4);
    const waited = from.waited + cost;
    const yielded = delay === null ? 0 : from.yielded + cost;
    const polls = from.loading && from.steps.includes(step) && (delay === null || yielded > BRIEF);
    if (polls || cost > LONGEST_TIMER || waited > LONGEST_CHAIN || now() - from.born > LONGEST_REQUEST) return null;
    return { ...from, waited, yielded, steps: from.loading ? [...from.steps.slice(-20), step] : [] };
  }

  /** @param {unknown} key */
  function end(key) {
    if (pending.delete(key)) wake();
  }

  /** @param {'setTimeout' | 'setInterval' | 'requestAnimationFrame'} name @param {string} kind */
  function trackTimers(name, kind) {
    const start = globalThis[name];
    const frame = name === 'requestAnimationFrame';
    /** @param {unknown} callback @param {unknown[]} rest */
    const tracked = (callback, ...rest) => {
      if (typeof callback !== 'function') return Reflect.apply(start, globalThis, [callback, ...rest]);
      const delay = frame ? FRAME : Math.max(Number(rest[0]) || 0, 0);
      /** @type {Chain | null} */
      let chain = null;
      const byInput = touched && running !== null && !running?.loading;
      const expect = () => {
        chain = extend(`${delay} ${callback.name}`, delay);
        if (name === 'setInterval' && chain?.loading) chain = null;
        if (!chain) return;
        const brief = (frame || delay <= INSTANT) && chain.yielded <= BRIEF;
        const what = `${frame ? 'a frame' : `a ${delay} ms timer`} from ${chain.loading ? 'loading' : 'an input'}`;
        const hurry = !frame && chain.loading && delay > SLOW ? () => retake.fireTimer(id) : undefined;
        pending.set(kind + id, { what, brief, hurry, until: now() + (frame ? 250 : delay + LONGEST_CHAIN) });
      };
      /** @this {unknown} @param {unknown[]} parameters */
      function fire(...parameters) {
        // This may be the timer that removes a toast, before a busy browser has drawn it.
        if (delay > BRIEF) retake.noteFlashes();
        if (!frame) retake.timerFired(id);
        end(kind + id);
        resume(chain);
        if (name === 'setInterval') expect();
        return Reflect.apply(/** @type {Function} */ (callback), this, parameters);
      }
      const id = Reflect.apply(start, globalThis, [fire, ...rest]);
      const repeats = name === 'setInterval';
      if (!frame)
        retake.timerSet(id, {
          delay: repeats ? Math.max(delay, 4) : delay,
          repeats,
          byInput,
          fire: () => fire(...rest.slice(1)),
        });
      expect();
      return id;
    };
    Object.assign(globalThis, { [name]: tracked });
  }
  trackTimers('setTimeout', 'timer');
  trackTimers('setInterval', 'timer');
  trackTimers('requestAnimationFrame', 'frame');
  for (const [name, kind] of Object.entries({
    clearTimeout: 'timer',
    clearInterval: 'timer',
    cancelAnimationFrame: 'frame',
  })) {
    const cancel = Reflect.get(globalThis, name);
    Reflect.set(globalThis, name, (/** @type {number} */ id) => {
      end(kind + id);
      if (kind === 'timer') retake.timerCleared(id);
      cancel(id);
    });
  }

  /** Counts a request, or the reading of its body, until the returned function is called.
   * @param {Chain | null} chain @param {number} since */
  function request(chain, since) {
    const key = {};
    if (chain) pending.set(key, { what: 'a request', brief: true, until: since + LONGEST_REQUEST });
    return () => {
      end(key);
      answered ||= Boolean(chain);
      resume(chain && { ...chain, answered: true });
    };
  }
  retake.hasAnswer = () => answered;
  retake.isAnswering = () => Boolean(running?.answered && running.yielded <= BRIEF);
  /** @param {unknown} url @param {unknown} body */
  const requestChain = (url, body) => extend(`${url} ${typeof body === 'string' ? body.slice(0, 500) : ''}`, null);

  /** The request behind each response, body and reader.
   * @type {WeakMap<object, [Chain | null, number]>} */
  const origins = new WeakMap();
  const { fetch } = globalThis;
  globalThis.fetch = (...parameters) => {
    const [resource, options] = parameters;
    /** @type {[Chain | null, number]} */
    const origin = [requestChain(resource instanceof Request ? resource.url : resource, options?.body), now()];
    return fetch(...parameters)
      .finally(request(...origin))
      .then((response) => {
        const endless = response.headers.get('content-type')?.includes('event-stream');
        origins.set(response, endless ? [null, 0] : origin);
        if (response.body && !endless) origins.set(response.body, origin);
        return response;
      });
  };

  /** @param {object} prototype @param {string} name @param {(self: any, result: any) => unknown} after */
  function follow(prototype, name, after) {
    const original = Reflect.get(prototype, name);
    if (!original) return;
    Reflect.set(
      prototype,
      name,
      /** @this {unknown} @param {unknown[]} parameters */
      function (...parameters) {
        return after(this, Reflect.apply(original, this, parameters));
      },
    );
  }
  /** @param {object} source @param {Promise<unknown>} result */
  function reading(source, result) {
    const origin = origins.get(source);
    return origin ? result.finally(request(...origin)) : result;
  }
  /** @param {object} source @param {object} result */
  function inherit(source, result) {
    const origin = origins.get(source);
    if (origin) origins.set(result, origin);
    return result;
  }
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'bytes', 'formData']) {
    follow(Response.prototype, name, reading);
  }
  follow(IntersectionObserver.prototype, 'observe', () => void (observing = true));
  follow(Response.prototype, 'clone', inherit);
  follow(ReadableStream.prototype, 'getReader', inherit);
  follow(ReadableStreamDefaultReader.prototype, 'read', reading);
  for (const name of ['text', 'arrayBuffer']) {
    follow(Blob.prototype, name, (_, result) =>
      result.finally(request(running === null ? null : extend('', 0), now())),
    );
  }

  // Schedulers such as React's yield through a message channel.
  /** @type {(Chain | null | undefined)[]} */
  let posted = [];
  follow(MessagePort.prototype, 'postMessage', () => {
    messages++;
    if (!posted.length || running !== null) posted = [running];
  });
  const onmessage = Object.getOwnPropertyDescriptor(MessagePort.prototype, 'onmessage');
  const takeUp = () => resume(posted.pop());
  Object.defineProperty(MessagePort.prototype, 'onmessage', {
    ...onmessage,
    set(handler) {
      this.addEventListener('message', takeUp);
      onmessage?.set?.call(this, handler);
    },
  });

  /** @type {WeakMap<XMLHttpRequest, { url: unknown, chain?: Chain | null, done?: () => void }>} */
  const calls = new WeakMap();
  const { open, send } = XMLHttpRequest.prototype;
  /** @this {XMLHttpRequest} */
  function onState() {
    if (this.readyState === this.DONE) calls.get(this)?.done?.();
  }
  XMLHttpRequest.prototype.open = function (/** @type {unknown[]} */ ...parameters) {
    calls.get(this)?.done?.();
    calls.delete(this);
    const blocks = parameters.length > 2 && !parameters[2];
    if (!blocks) calls.set(this, { url: parameters[1] });
    this.addEventListener('readystatechange', onState, true);
    Reflect.apply(open, this, parameters);
  };
  XMLHttpRequest.prototype.send = function (/** @type {XMLHttpRequestBodyInit | Document | null | undefined} */ body) {
    send.call(this, body);
    const call = calls.get(this);
    if (call) call.done = request(requestChain(call.url, body), now());
  };

  /** A change of these shows nothing new, hides nothing and moves nothing. */
  const COSMETIC = /color|background|shadow|outline|radius|fill|stroke|decoration/;

  /** The transitions that will soon be over. @returns {Work[]} */
  function transitions() {
    const all = retake.roots().flatMap((root) => root.getAnimations());
    return all.flatMap((animation) => {
      if (animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty)) return [];
      const end = Number(animation.effect?.getComputedTiming().endTime);
      const left = end - Number(animation.currentTime);
      if (animation.playState !== 'running' || !(end <= LONGEST_TIMER)) return [];
      const name =
        Reflect.get(animation, 'transitionProperty') ?? Reflect.get(animation, 'animationName') ?? 'a script';
      return [{ what: `a ${end} ms animation of ${name}`, brief: false, until: now() + Math.max(left, FRAME) }];
    });
  }

  retake.settle = async (until, longest) => {
    /** @type {Set<string>} */
    const waited = new Set();
    if (!retake.callsBack()) return { waited: [], unfinished: false };
    if (until === 'final' && retake.fireLateTimers()) waited.add('late timers');
    const full = until !== 'brief';
    const slow = () => [...pending.values()].filter((work) => work.hurry).sort((a, b) => a.until - b.until);
    // Those that they set in turn are waited for, as a callback that reads the clock may only set itself again.
    const hurried = new Set(until === 'hurried' ? slow() : []);
    const isAwaited = (/** @type {Work} */ work) =>
      work.brief || (full && !hurried.has(work) && !(until === 'ready' && work.hurry));
    const deadline = now() + longest;
    const lastTransition = now() + LONGEST_CHAIN;
    let drawn = !full;
    for (let tasks = 0; now() < deadline;) {
      const before = messages;
      await retake.nextTask();
      if (messages !== before && ++tasks < 100) continue;
      for (const [key, work] of pending) if (work.until <= now()) pending.delete(key);
      const awaited = [...pending.values()].filter(isAwaited);
      if (full && now() < lastTransition) awaited.push(...transitions());
      const next = slow().find((work) => hurried.has(work));
      if (awaited.length) {
        for (const work of awaited) waited.add(work.what);
        const first = awaited.reduce((first, work) => Math.min(first, work.until), deadline);
        await Promise.race([new Promise((done) => (wake = () => done(null))), retake.delay(first - now())]);
      } else if (next) {
        hurried.delete(next);
        waited.add(`${next.what}, fired early`);
        next.hurry?.();
      } else if (drawn || !observing) break;
      else {
        // Observers of size and position report only when a frame is drawn.
        drawn = true;
        await retake.nextFrame();
        await retake.nextTask();
      }
    }
    return { waited: [...waited], unfinished: until === 'ready' && slow().length > 0 };
  };
}
