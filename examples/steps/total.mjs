// A step written as a command. It reads the step as JSON, and prints the values to remember.
import { json } from 'node:stream/consumers';

/**
 * @typedef {object} Step
 * @property {Record<string, string>} args The values of the pattern's placeholders.
 * @property {string[][] | null} table
 * @property {string | null} doc_string
 * @property {Record<string, string>} remembered
 * @property {Record<string, string>} variables
 * @property {string} base_url
 */

/**
 * Any exit code but 0 fails the step, and retake shows what was printed.
 * @param {string | undefined} text
 * @returns {number}
 */
function number(text) {
  if (!text || Number.isNaN(Number(text))) {
    console.error(`"${text}" is not a number`);
    process.exit(1);
  }
  return Number(text);
}

const step = /** @type {Step} */ (await json(process.stdin));
const [header = [], ...rows] = step.table ?? [];

let net = 0;
for (const row of rows) {
  net += number(row[header.indexOf('price')]) * number(row[header.indexOf('quantity')]);
}
const total = net * (1 + number(step.args.tax) / 100);

console.log(JSON.stringify({ total: total.toFixed(2) }));
