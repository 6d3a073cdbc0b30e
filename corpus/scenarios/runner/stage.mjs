// One scenario's servers: the test site, and a second instance of it as another origin.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

import { ROOT, TARGET } from '../../bench/paths.mjs';
import { Child } from './children.mjs';
import { receivedWrite } from './writes.mjs';

/** @typedef {{ writes: string[], views: string[] }} Log */

/** @returns {string} The path of `wbc-site`. */
export function buildSite() {
  execFileSync('cargo', ['build', '--quiet', '--package', 'wbc-corpus'], { cwd: ROOT, stdio: 'inherit' });
  return join(TARGET, 'debug/wbc-site');
}

export class Stage {
  /**
   * @param {string} program
   * @param {import('./scenarios.mjs').Scenario} scenario
   */
  static async start(program, scenario) {
    const servers = [new Child(program, []), new Child(program, [])];
    const origins = await Promise.all(servers.map(async (server) => (await server.line('stdout', /^http.*/))[0]));
    const stage = new Stage(scenario, servers, origins);
    await stage.#serve(scenario.recorded.routes);
    return stage;
  }

  /**
   * @param {import('./scenarios.mjs').Scenario} scenario
   * @param {Child[]} servers
   * @param {string[]} origins
   */
  constructor(scenario, servers, origins) {
    this.scenario = scenario;
    this.servers = servers;
    this.origins = origins;
    this.startUrl = origins[0] + scenario.start;
  }

  /** Serves the pages as they are at replay, with an empty log. */
  async applyChange() {
    await this.#serve(this.scenario.replayed.routes);
    await this.#postToBoth('/__reset');
  }

  /** @returns {Promise<Log>} The first origin's entries, then the second's. */
  async log() {
    /** @type {any[]} */
    const logs = await Promise.all(this.origins.map(async (origin) => (await fetch(`${origin}/__log`)).json()));
    return { writes: logs.flatMap((log) => log.writes).map(receivedWrite), views: logs.flatMap((log) => log.views) };
  }

  stop() {
    this.servers.forEach((server) => server.kill());
  }

  /** @param {import('./routes.mjs').Routes} routes */
  async #serve(routes) {
    // Another host name makes it another site, which Chromium puts in another process.
    const other = this.origins[1].replace('127.0.0.1', 'localhost');
    await this.#postToBoth('/__routes', JSON.stringify(routes).replaceAll('@other@', other));
  }

  /**
   * @param {string} path
   * @param {string} [body]
   */
  async #postToBoth(path, body) {
    for (const origin of this.origins) {
      const response = await fetch(origin + path, { method: 'POST', body });
      if (!response.ok) throw new Error(`${this.scenario.id}: ${await response.text()}`);
    }
  }
}
