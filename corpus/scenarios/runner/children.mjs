// Child processes that do not outlive the runner.

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const LIFETIME_MS = 90_000;

/** @type {Set<Child>} */
const running = new Set();
process.on('exit', () => running.forEach((child) => child.kill()));

export class Child {
  /** Standard output and standard error, as they arrived. */
  output = '';

  /**
   * @param {string} program
   * @param {string[]} args
   * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
   */
  constructor(program, args, options) {
    // A group of its own, so that `kill` also reaches what it starts.
    this.process = spawn(program, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.setEncoding('utf8').on('data', (chunk) => (this.output += chunk));
    }
    this.process.on('error', (error) => (this.output += error.message));
    running.add(this);
    const deadline = setTimeout(() => this.kill(), LIFETIME_MS);

    /** @type {Promise<number | string | null>} The exit code, or the signal that ended it. */
    this.ended = new Promise((resolve) =>
      this.process.on('close', (code, signal) => {
        clearTimeout(deadline);
        running.delete(this);
        resolve(code ?? signal);
      }),
    );
  }

  /**
   * The first line that matches.
   * @param {'stdout' | 'stderr'} stream
   * @param {RegExp} pattern
   * @returns {Promise<RegExpExecArray>}
   */
  line(stream, pattern) {
    return new Promise((resolve, reject) => {
      createInterface(this.process[stream]).on('line', (line) => {
        const match = pattern.exec(line);
        if (match) resolve(match);
      });
      this.ended.then((end) => reject(new Error(`${this.process.spawnfile} ended with ${end}: ${this.output}`)));
    });
  }

  kill() {
    if (!running.has(this) || !this.process.pid) return;
    try {
      process.kill(-this.process.pid, 'SIGKILL');
    } catch {
      // It has ended, and its `close` event is on the way.
    }
  }
}
