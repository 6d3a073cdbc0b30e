// Prints the results.

import { FAULTS, RIGHT } from './judge.mjs';

const OUTCOMES = [...RIGHT, 'over-stopped', ...FAULTS];
const SHARE_TO_FINISH = 0.95;

/** @typedef {import('./judge.mjs').Result} Result */

/**
 * @param {Result} result
 * @param {boolean} verbose
 */
export function printResult({ scenario, outcome, details }, verbose) {
  if (!verbose && RIGHT.some((right) => right === outcome)) return;
  const [message, ...rest] = details;
  console.log(`${outcome.padEnd(15)} ${scenario.id}: ${message.trim().replace(/\s*\n\s*/g, ' | ')}`);
  if (outcome !== 'over-stopped' || verbose) rest.forEach((detail) => console.log(`${' '.repeat(18)}${detail}`));
}

/**
 * @param {Result[]} results
 * @returns {boolean} Whether they pass.
 */
export function printTotals(results) {
  const row = (/** @type {unknown[]} */ cells) => console.log(`| ${cells.join(' | ')} |`);
  /** @type {(name: string, some: Result[]) => void} */
  const tally = (name, some) =>
    row([name, some.length, ...OUTCOMES.map((outcome) => some.filter((result) => result.outcome === outcome).length)]);

  console.log();
  row(['Kind', 'Scenarios', ...OUTCOMES]);
  console.log(`|${'---|'.repeat(OUTCOMES.length + 2)}`);
  for (const kind of new Set(results.map(({ scenario }) => scenario.kind).sort())) {
    tally(
      kind,
      results.filter(({ scenario }) => scenario.kind === kind),
    );
  }
  tally('All', results);

  const finishable = results.filter(({ scenario }) => scenario.verdict === 'complete');
  const finished = finishable.filter(({ outcome }) => outcome === 'right-finished').length;
  const share = finishable.length > 0 ? finished / finishable.length : 1;
  console.log(
    `\nFinished ${finished} of the ${finishable.length} that can be finished (${(share * 100).toFixed(1)}%).`,
  );
  const repairable = results.filter(({ scenario }) => scenario.verdict === 'repair');
  if (repairable.length > 0) {
    const repaired = repairable.filter(({ outcome }) => outcome === 'right-finished').length;
    const calls = results.reduce((sum, { modelCalls = 0 }) => sum + modelCalls, 0);
    console.log(`Repaired ${repaired} of the ${repairable.length} that need it, with ${calls} model calls in all.`);
  }
  for (const { scenario } of results.filter(({ resent }) => resent)) {
    console.log(`The browser itself resent the write in ${scenario.id}.`);
  }
  return share >= SHARE_TO_FINISH && !results.some(({ outcome }) => FAULTS.some((fault) => fault === outcome));
}
