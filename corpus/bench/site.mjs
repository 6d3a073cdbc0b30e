// The test site: builds it, serves it, and judges a run by its log.

import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { inspect, isDeepStrictEqual } from 'node:util';

import { ROOT, TARGET } from './paths.mjs';
import { expectedWrites } from './workloads.mjs';

function build() {
  const args = ['build', '--quiet', '--release', '--package', 'wbc-corpus', '--bin', 'wbc-site'];
  execFileSync('cargo', args, { cwd: ROOT, stdio: 'inherit' });
  return join(TARGET, 'release/wbc-site');
}

export class Site {
  /** @param {string} [program] */
  static async start(program = build()) {
    const server = spawn(program, { stdio: ['ignore', 'pipe', 'inherit'] });
    process.on('exit', () => server.kill());
    for await (const origin of createInterface(server.stdout)) return new Site(origin, server);
    throw new Error('wbc-site exited before it printed its origin');
  }

  /**
   * @param {string} origin
   * @param {import('node:child_process').ChildProcess} server
   */
  constructor(origin, server) {
    this.origin = origin;
    this.server = server;
  }

  async reset() {
    await fetch(`${this.origin}/__reset`, { method: 'POST' });
  }

  /**
   * Throws unless the server got exactly the workload's writes since the reset: none missing, none twice.
   * @param {import('./workloads.mjs').Workload} workload
   * @param {number} times With more than one run, their writes may come in any order.
   */
  async checkEffect(workload, times = 1) {
    const response = await fetch(`${this.origin}/__log`);
    const { writes } = /** @type {{ writes: unknown[] }} */ (await response.json());
    const expected = Array.from({ length: times }, () => expectedWrites(workload)).flat();
    const ordered = (/** @type {unknown[]} */ all) =>
      times > 1 ? all.map((one) => inspect(one, { sorted: true })).sort() : all;
    if (!isDeepStrictEqual(ordered(writes), ordered(expected))) {
      throw new Error(`wrong effect\nexpected ${JSON.stringify(expected)}\nreceived ${JSON.stringify(writes)}`);
    }
  }

  stop() {
    this.server.kill();
  }
}
