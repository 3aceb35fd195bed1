// Moves the page's clock, and runs its timers ahead of their time.
{
  const retake = globalThis.__retake;
  const { Date: RealDate, setTimeout, clearTimeout } = globalThis;
  const now = performance.now.bind(performance);

  /** Repeating timers stop firing after this many calls in one move of the clock. */
  const MOST_CALLS = 20_000;
  const MOST_PAUSES = 500;
  /** How far ahead the timers that an input set are looked into. */
  const HORIZON = 10_000;

  /** How far the page's dates, and its timers, are ahead of the real ones. */
  let offset = 0;
  let skipped = 0;

  /** @type {Map<unknown, Timer & { due: number, handle: number }>} */
  const timers = new Map();

  retake.setClock = (ahead) => {
    offset = ahead;
    if (!ahead || globalThis.Date !== RealDate) return;
    const time = () => RealDate.now() + offset;
    globalThis.Date = new Proxy(RealDate, {
      apply: () => new RealDate(time()).toString(),
      construct: (target, parts, type) => Reflect.construct(target, parts.length ? parts : [time()], type),
      get: (target, key) => (key === 'now' ? time : Reflect.get(target, key)),
    });
  };

  retake.timerSet = (id, timer) => timers.set(id, { ...timer, due: now() + skipped + timer.delay, handle: id });
  retake.timerFired = (id) => {
    const timer = timers.get(id);
    if (timer?.repeats) timer.due = now() + skipped + timer.delay;
    else retake.timerCleared(id);
  };
  retake.timerCleared = (id) => {
    clearTimeout(timers.get(id)?.handle);
    timers.delete(id);
  };

  /** @param {Timer} timer */
  function fire(timer) {
    try {
      timer.fire();
    } catch (error) {
      reportError(error);
    }
  }

  retake.advance = async (ahead, span) => {
    const end = now() + skipped + span;
    for (let calls = 0; span > 0 && calls < 2 * MOST_CALLS; calls++) {
      const due = [...timers.values()].filter((timer) => timer.due <= end && (!timer.repeats || calls < MOST_CALLS));
      if (!due.length) break;
      const first = due.reduce((a, b) => (b.due < a.due ? b : a));
      skipped = Math.max(skipped, first.due - now());
      retake.setClock(ahead - Math.max(Math.round(end - first.due), 0));
      fire(first);
      // A promise may set the next timer. Each pause also has the page read for toasts, which is slow.
      if (calls < MOST_PAUSES) await null;
    }
    skipped = Math.max(skipped, end - now());
    retake.setClock(ahead);
    for (const timer of timers.values()) {
      if (timer.repeats) continue;
      clearTimeout(timer.handle);
      timer.handle = setTimeout(timer.fire, timer.due - skipped - now());
    }
  };

  retake.fireTimer = (id) => {
    const timer = timers.get(id);
    if (timer) fire(timer);
  };

  retake.fireLateTimers = () => {
    const late = [...timers.values()].filter((timer) => timer.byInput && !timer.repeats && timer.delay <= HORIZON);
    for (const timer of late.sort((a, b) => a.due - b.due)) if (timers.has(timer.handle)) fire(timer);
    return late.length > 0;
  };
}
