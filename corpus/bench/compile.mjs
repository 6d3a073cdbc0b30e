// Times whole processes of `wbc compile` on generated traces. Usage: node corpus/bench/compile.mjs [--wbc PATH] [--runs N]

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

import { STEPS, TYPED_VALUES, writeTrace } from './long-trace.mjs';
import { TARGET } from './paths.mjs';
import { unlessGone } from './process.mjs';
import { median, printRows, summary } from './report.mjs';

const MB = 1e6;
const MOST_MS = 20;
const LEAST_SPEEDUP = 3;
const MOST_HEAP_BYTES = 50 * MB;
// Linear growth gives 10 at most, and the rest allows for noise. Quadratic growth gives 100.
const MOST_TENFOLD_GROWTH = 12;

/**
 * @typedef {object} Subject
 * @property {string} name
 * @property {string[]} command
 * @property {number} bytes
 * @property {number} events
 * @property {number[]} wallMs
 * @property {number[]} cpuMs
 * @property {number} heapBytes
 */

if (process.platform !== 'linux') throw new Error('the benchmark reads /proc, so it needs Linux');
const { values: options } = parseArgs({
  options: { wbc: { type: 'string', default: join(TARGET, 'release/wbc') }, runs: { type: 'string', default: '9' } },
});
if (!/^[1-9]\d*$/.test(options.runs)) throw new Error('--runs takes a whole number, 1 or more');

const folder = mkdtempSync(join(tmpdir(), 'wbc-compile-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
process.on('SIGINT', () => process.exit(130));

const plain = compiling('100 steps', { reads: 1, screenshotBytes: 0 });
const screenshots = compiling('With screenshots', { reads: 1, screenshotBytes: 2 * MB });
const parsing = parsingInNode(screenshots);
// With R reads before each action, a step is 3R + 3 events, or 4R + 3 with screenshots.
const screenshotsTenfold = compiling('Screenshots, 10× the events', { reads: 17, screenshotBytes: (2 * MB) / 17 });
const plainTenfold = compiling('Reads, 10× the events', { reads: 19, screenshotBytes: 0 });
const plainHundredfold = compiling('Reads, 100× the events', { reads: 199, screenshotBytes: 0 });
const subjects = [plain, screenshots, parsing, screenshotsTenfold, plainTenfold, plainHundredfold];

// This untimed run also fills the page cache.
for (const subject of subjects) subject.heapBytes = await peakHeap(subject.command);
// Taking turns spreads the machine's other load evenly.
for (let run = 0; run < Number(options.runs); run += 1) subjects.forEach(time);
printFigures();
printTargets();

/** @param {string} name @param {import('./long-trace.mjs').Shape} shape @returns {Subject & { trace: string }} */
function compiling(name, shape) {
  const own = mkdtempSync(join(folder, 'trace-'));
  const [trace, output] = [join(own, 'trace.json'), join(own, 'workflow.json')];
  const events = writeTrace(trace, shape);
  const command = [resolve(options.wbc), 'compile', trace, '-o', output];
  runToSuccess(command);
  const { steps, parameters } = JSON.parse(readFileSync(output, 'utf8'));
  if (steps.length !== STEPS || parameters.length !== TYPED_VALUES) {
    throw new Error(`${name}: compiled to ${steps.length} steps and ${parameters.length} parameters`);
  }
  return { name, command, trace, bytes: statSync(trace).size, events, wallMs: [], cpuMs: [], heapBytes: 0 };
}

/** @param {Subject & { trace: string }} subject @returns {Subject} */
function parsingInNode({ trace, bytes, events }) {
  const command = [process.execPath, '-e', 'JSON.parse(fs.readFileSync(process.argv[1], "utf8"))', trace];
  return { name: 'The same, JSON.parse in Node', command, bytes, events, wallMs: [], cpuMs: [], heapBytes: 0 };
}

/** @param {string[]} command @returns {string} Its standard error. */
function runToSuccess([program, ...args]) {
  const { status, stderr, error } = spawnSync(program, args, { encoding: 'utf8' });
  if (status !== 0) throw error ?? new Error(`${program} failed:\n${stderr}`);
  return stderr;
}

/** Bash times to the millisecond, and leaves out what it costs Node to start a process. @param {Subject} subject */
function time({ command, wallMs, cpuMs }) {
  const stderr = runToSuccess(['bash', '-c', 'LC_ALL=C; TIMEFORMAT="%3R %3U %3S"; time "$@"', 'bash', ...command]);
  const [wall, user, system] = stderr
    .trim()
    .split(/\s/)
    .slice(-3)
    .map((seconds) => 1000 * Number(seconds));
  wallMs.push(wall);
  cpuMs.push(user + system);
}

/** The most anonymous memory seen. The mapped trace is left out: the kernel can drop its pages at will. @param {string[]} command */
async function peakHeap([program, ...args]) {
  const child = spawn(program, args, { stdio: 'ignore' });
  await once(child, 'spawn');
  let peak = 0;
  while (child.exitCode === null && child.signalCode === null) {
    const status = unlessGone(() => readFileSync(`/proc/${child.pid}/status`, 'utf8'));
    peak = Math.max(peak, 1024 * Number(status?.match(/RssAnon:\s+(\d+)/)?.[1] ?? 0));
    await sleep(1);
  }
  return peak;
}

/** Sampling can miss a peak, and a limit cannot. @param {Subject} subject */
function fitsHeapLimit({ command }) {
  const { status, error } = spawnSync('prlimit', [`--data=${MOST_HEAP_BYTES}`, '--core=0', ...command]);
  if (error) throw error;
  return status === 0;
}

function printFigures() {
  console.log(`Node ${process.versions.node}; ${availableParallelism()} cores of ${cpus()[0].model}`);
  console.log(`Times are the median (least to most) of ${options.runs} runs.`);
  printRows([
    ['Trace', 'MB', 'Events', 'Wall, ms', 'CPU, ms', 'Heap, MB'],
    ...subjects.map(({ name, bytes, events, wallMs, cpuMs, heapBytes }) => [
      name,
      (bytes / MB).toFixed(1),
      `${events}`,
      summary(wallMs),
      summary(cpuMs),
      (heapBytes / MB).toFixed(1),
    ]),
  ]);
}

/** Judged by CPU time, which other load on the machine disturbs least. */
function printTargets() {
  const ratio = (/** @type {Subject} */ one, /** @type {Subject} */ other) => median(one.cpuMs) / median(other.cpuMs);
  const [ms, speedup] = [median(plain.cpuMs), ratio(parsing, screenshots)];
  const growths = [
    ratio(screenshotsTenfold, screenshots),
    ratio(plainTenfold, plain),
    ratio(plainHundredfold, plainTenfold),
  ];
  /** @type {[string, string, boolean][]} */
  const targets = [
    [`100 steps in under ${MOST_MS} ms`, `${Math.round(ms)} ms`, ms < MOST_MS],
    [`At least ${LEAST_SPEEDUP}× as fast as JSON.parse`, `${speedup.toFixed(1)}×`, speedup >= LEAST_SPEEDUP],
    [
      `Screenshots in under ${MOST_HEAP_BYTES / MB} MB of heap`,
      `${(screenshots.heapBytes / MB).toFixed(1)} MB`,
      fitsHeapLimit(screenshots),
    ],
    [
      `10× the events in at most ${MOST_TENFOLD_GROWTH}× the time`,
      growths.map((growth) => `${growth.toFixed(1)}×`).join(', '),
      Math.max(...growths) <= MOST_TENFOLD_GROWTH,
    ],
  ];
  printRows([
    ['Target, by CPU time', 'Measured', 'Met'],
    ...targets.map(([target, figure, met]) => [target, figure, met ? 'yes' : 'no']),
  ]);
  if (targets.some(([, , met]) => !met)) process.exitCode = 1;
}
