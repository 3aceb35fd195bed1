// Small builders of elements. A string only ever becomes a text node, never markup.

/** @import { Child } from './types' */

/**
 * An element, named as in CSS. A property that starts with `aria-` is an attribute.
 * @param {string} selector such as `li.step.passed`
 * @param {Record<string, unknown>} [properties]
 * @param {Child[]} children
 */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith('aria-')) element.setAttribute(name, String(value));
    else Object.assign(element, { [name]: value });
  }
  return fill(element, children);
}

/**
 * Replaces what an element holds.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  /** @param {Child} child */
  const add = (child) => (Array.isArray(child) ? child.forEach(add) : child && element.append(child));
  add(children);
  return element;
}

/**
 * A message, with what it cites between backticks set as code.
 * @param {string} message
 */
export function prose(message) {
  return message.split('`').map((part, at) => (at % 2 ? h('code.cited', {}, part) : part));
}

/** @param {number} ms */
export function duration(ms) {
  if (ms >= 60_000) return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms > 0 && ms < 10 ? +ms.toFixed(1) : Math.round(ms)} ms`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/**
 * A status as a shape and a colour, with its word for those who see neither.
 * @param {string} status
 * @param {string} [word]
 */
export function mark(status, word = status) {
  return h(`span.mark.${status}`, { role: 'img', 'aria-label': word, title: word });
}

/**
 * A bar whose parts share its width by their sizes.
 * @param {[kind: string, size: number][]} parts
 */
export function meter(parts) {
  const total = parts.reduce((sum, [, size]) => sum + size, 0);
  const part = (/** @type {[string, number]} */ [kind, size]) => {
    const element = h(`span.${kind}`);
    element.style.flexGrow = String((100 * size) / total);
    return element;
  };
  return h('span.meter', { 'aria-hidden': true }, parts.filter(([, size]) => size > 0).map(part));
}

/**
 * Labelled values, without the empty ones.
 * @param {[label: string, value: string | (string | Node)[] | null | undefined][]} rows
 */
export function facts(rows) {
  const row = (/** @type {(typeof rows)[0]} */ [label, value]) => {
    const values = [value].flat().filter(Boolean);
    return values.length > 0 && [h('dt', {}, label), values.map((text) => h('dd', {}, text))];
  };
  return h('dl.facts', {}, rows.map(row));
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const row = (/** @type {string} */ tag, /** @type {Child[]} */ cells) =>
    h('tr', {}, ...cells.map((cell) => h(tag, {}, cell)));
  return h('table', {}, h('thead', {}, row('th', headings)), h('tbody', {}, ...rows.map((cells) => row('td', cells))));
}

/**
 * A screenshot that opens at full size.
 * @param {string | undefined} src
 * @param {string} alt
 */
export function picture(src, alt) {
  return src && h('a.zoom', { href: src, target: '_blank' }, h('img.picture', { src, alt, loading: 'lazy' }));
}
