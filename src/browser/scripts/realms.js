// A node that another window made keeps that window's classes, and so fails `instanceof` here.
// The scripts after this one are given stand-ins that know such nodes too: see `SOURCE` in script.rs.
{
  const retake = (globalThis.__retake ??= /** @type {Retake} */ ({}));

  /** @param {object | null} value @param {string} name @returns {boolean} */
  const descends = (value, name) =>
    value !== null && (value.constructor?.name === name || descends(Object.getPrototypeOf(value), name));

  retake.classes = new Proxy(
    {},
    {
      get(_, /** @type {string} */ name) {
        const own = Reflect.get(globalThis, name);
        const has = (/** @type {unknown} */ value) =>
          value instanceof own || (typeof value === 'object' && !(value instanceof Object) && descends(value, name));
        return { prototype: own.prototype, [Symbol.hasInstance]: has };
      },
    },
  );
}
