// Prints the results as Markdown tables.

import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';

/**
 * @typedef {object} Result One tool on one workload.
 * @property {string} workload
 * @property {string} tool
 * @property {number[]} stepsMs
 * @property {number[]} wholeMs
 * @property {number} peakMiB
 */

/** @param {string} tool */
export const isPeer = (tool) => !/^(wbc|floor)/.test(tool);

/**
 * @param {Result[]} results In the order of the options' tools within each workload.
 * @param {import('./options.mjs').Options} options
 */
export function printReport(results, options) {
  const version = execFileSync(options.browser, ['--version'], { encoding: 'utf8', stdio: 'pipe' }).trim();
  console.log(`${options.browser}: ${version}`);
  console.log(`Node ${process.versions.node}; ${availableParallelism()} cores of ${cpus()[0].model}`);
  console.log(`Times are the median (least to most) of ${options.runs} runs.`);

  printTable('Steps only, ms', ({ stepsMs }) => stepsMs, results, options);
  printTable('Whole process, ms', ({ wholeMs }) => wholeMs, results, options);
  printTable('Peak memory, MiB', ({ peakMiB }) => [peakMiB], results, options);
}

/**
 * @param {string} title
 * @param {(result: Result) => number[]} samplesOf
 * @param {Result[]} results
 * @param {import('./options.mjs').Options} options
 */
function printTable(title, samplesOf, results, { tools, workloads }) {
  const names = tools.map(({ name }) => name);
  const compared = names.some(isPeer) ? names.filter((tool) => !isPeer(tool)) : [];
  const rows = [[title, ...names, ...compared.map((name) => `Best peer / ${name}`)]];
  for (const { name } of workloads) {
    const row = results.filter(({ workload }) => workload === name);
    const bestPeer = Math.min(...row.filter(({ tool }) => isPeer(tool)).map((peer) => median(samplesOf(peer))));
    const own = row.filter(({ tool }) => compared.includes(tool));
    const ratios = own.map((result) => `${(bestPeer / median(samplesOf(result))).toFixed(2)}×`);
    rows.push([name, ...row.map((result) => summary(samplesOf(result))), ...ratios]);
  }
  printRows(rows);
}

/** @param {string[][]} rows The first is the header. */
export function printRows(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const rule = widths.map((width) => '-'.repeat(width));
  console.log();
  for (const row of [rows[0], rule, ...rows.slice(1)]) {
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
  }
}

/** @param {number[]} samples */
export function summary(samples) {
  const [middle, least, most] = [median(samples), Math.min(...samples), Math.max(...samples)].map(Math.round);
  return samples.length > 1 ? `${middle} (${least} to ${most})` : `${middle}`;
}

/** @param {number[]} samples */
export function median(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
