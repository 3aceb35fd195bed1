// Counts the probes that each order needs to find every bug, from one `retake explore --order decider --json FILE`.
// Each probe starts from a reset, so its result does not depend on the order.
import { readFileSync } from 'node:fs';

const SHUFFLES = 10_000;

/** @type {{ probes: { menu: number, findings: number[] }[] }} */
const results = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const probes = results.probes.filter((probe) => probe.menu > 0);
const bugs = [...new Set(probes.flatMap((probe) => probe.findings))];

/** @param {typeof probes} order */
const needed = (order) => Math.max(...bugs.map((bug) => 1 + order.findIndex((probe) => probe.findings.includes(bug))));

function shuffled() {
  const keyed = probes.map((probe) => ({ probe, key: Math.random() }));
  return keyed.sort((a, b) => a.key - b.key).map((pair) => pair.probe);
}

const random = Array.from({ length: SHUFFLES }, () => needed(shuffled())).sort((a, b) => a - b);
console.log(`${bugs.length} bugs among ${probes.length} probes`);
console.log(`menu     ${needed([...probes].sort((a, b) => a.menu - b.menu))}`);
console.log(`decider  ${needed(probes)}`);
console.log(`random   ${random[SHUFFLES / 2]} (median of ${SHUFFLES})`);
