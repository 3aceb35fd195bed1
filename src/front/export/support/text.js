// Compares text by whole words and whole numbers, in any letter case. In a template, `{*}` is any text, `{#}` a number
// or id, `{name}` a remembered value and `{$NAME}` a secret or variable.

/** @type {Map<string, string>} What the running test knows. Secrets and variables have a `$` before their names. */
export const memory = new Map();

/** @type {(template: string, literal: (text: string) => string, wild: Record<string, string>) => string} */
function fill(template, literal, wild) {
  return template.replace(/\{\{|\{([^}]*)\}|[^{]+/g, (piece, /** @type {string | undefined} */ name) => {
    if (name === undefined) return literal(piece === '{{' ? '{' : piece);
    if (name === '*' || name === '#') return wild[name] ?? piece;
    const value = memory.get(name.startsWith('$') ? name : name.toLowerCase());
    if (value === undefined) throw new Error(`${piece} has no value`);
    return literal(value);
  });
}

/** @param {string} template */
export const expand = (template) => fill(template, (text) => text, {});

/** @param {string} text */
const escape = (text) =>
  text
    .replace(/[.*+?^${}()|[\]\\/]/g, '\\$&')
    .replace(/['‘’]/g, '[\\x27‘’]')
    .replace(/["“”]/g, '[\\x22“”]')
    .replace(/>/g, '\\x3e')
    .replace(/\s+/g, '\\s+');

/** @param {string} template */
const source = (template) => fill(template.trim(), escape, { '*': '(.*?)', '#': '(\\S*\\d\\S*?)' });

/** Forms put colons and stars around a label, and icon fonts add private characters. */
const PADDING = '[\\s:*\\ue000-\\uf8ff]*';

/** @param {string} template Matches a text that is this and no more. */
export const whole = (template) => new RegExp(`^${PADDING}${source(template.replace(/[\s:]+$/, ''))}${PADDING}$`, 'i');

/** @param {string} template Matches these words in a longer text, unless they are negated there. */
export function words(template) {
  const [letter, text] = ['[\\w\\xc0-\\u052f]', expand(template).trim()];
  const negated = `(?<!(?:\\b(?:not|never|no|cannot)|n['’]t) (?:(?:be|been|yet|\\w+ly) )*)`;
  const start = new RegExp(`^${letter}`).test(text) ? `(?<!${letter}[-_]?)(?!(?<=\\d[.,]|-)\\d)` : '';
  // The hyphen of "P-1" is no minus sign.
  const sign = /^-\d/.test(text) ? `(?<!${letter})` : '';
  const end = new RegExp(`${letter}$`).test(text) ? `(?![-_]?${letter})(?!(?<=\\d)[.,](?!00\\b)\\d)` : '';
  return new RegExp(negated + start + sign + source(template) + end, 'i');
}

/** @param {string} text The one amount in it, with a point for decimals. */
export function amount(text) {
  const found = /^\s*(-?)\p{Sc}?\s*(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\s*[\p{Sc}%]?\s*$/u.exec(text);
  return found ? Number(found[1] + found[2].replaceAll(',', '')) : NaN;
}

/** @type {(shown: string, template: string) => boolean} As `whole`, but a bare `20` also equals `£20.00`. */
export const equals = (shown, template) =>
  whole(template).test(shown) || (!/[\p{Sc}%]/u.test(expand(template)) && amount(shown) === amount(expand(template)));
