import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from 'node:sqlite';
import { build } from 'esbuild';
import { PACKAGE_ROOT } from '../../../cli/package.ts';
import { bundleWorker } from '../../../cli/serve/bundle.ts';
import type { RelayStatus } from '../../../src/domain/views.ts';
import { until } from '../../support/wait.ts';

const TOKEN = 'test-token-0123456789abcdef0123456789';

/** The `serve` program as a child process, which can be killed and started again on the same state. */
export class Serve {
  readonly logs: Record<string, string>[] = [];
  isUp = false;
  readonly #folder: string;
  #child?: ChildProcess;
  #closed?: Promise<unknown>;
  #workerd?: number;
  #url?: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async install(config: object, databaseWeatherUrl: string) {
    writeFileSync(join(this.#folder, 'progress-tracker.json'), JSON.stringify(config));
    const contents = await bundleWorker();
    await build({
      entryPoints: [join(import.meta.dirname, 'worker.ts')],
      outfile: join(this.#folder, 'worker.js'),
      bundle: true,
      format: 'esm',
      external: ['cloudflare:*', 'node:*'],
      define: { DATABASE_WEATHER_URL: JSON.stringify(databaseWeatherUrl) },
      plugins: [{ name: 'real', setup: (on) => on.onLoad({ filter: /src.index\.ts$/ }, () => ({ contents })) }],
      logLevel: 'silent',
    });
  }

  async start() {
    const program = [join(import.meta.dirname, 'preload.ts'), join(PACKAGE_ROOT, 'bin/progress-tracker.js')];
    const env = { PATH: process.env.PATH, HOME: this.#folder, TMPDIR: this.#folder, TRACKER_TOKEN: TOKEN };
    const child = spawn(process.execPath, ['--import', ...program, 'serve', '--port', '0'], { cwd: this.#folder, env });
    this.#child = child;
    this.#closed = once(child, 'close');
    this.#url = undefined;
    let complaints = '';
    child.stderr.on('data', (text) => (complaints += text));
    createInterface(child.stdout).on('line', (line) => {
      if (/^\{.*\}$/.test(line)) this.logs.push(JSON.parse(line));
      else this.#url ??= /listening on (\S+)/.exec(line)?.[1];
    });
    await until(() => this.#url || child.exitCode !== null, 'serve to start');
    if (!this.#url) throw new Error(`serve did not start:\n${complaints}`);
    this.#workerd = Number(execFileSync('pgrep', ['-P', String(child.pid), 'workerd']));
    this.isUp = true;
  }

  /** Both processes are dead by the time this returns its promise. */
  kill() {
    if (this.isUp) process.kill(this.#workerd, 'SIGKILL');
    this.isUp = false;
    this.#child?.kill('SIGKILL');
    return this.#closed;
  }

  api(path: string, method = 'GET', body?: object) {
    const headers = { Authorization: `Bearer ${TOKEN}` };
    return fetch(`${this.#url}${path}`, { method, headers, body: body && JSON.stringify(body) });
  }

  async status(): Promise<RelayStatus[]> {
    return (await (await this.api('/api/status')).json()).relays;
  }

  /** Every record in D1, read from its file once the tracker is down. */
  history() {
    const [file] = globSync(join(this.#folder, '.progress-tracker/d1/*/????????????????*.sqlite'));
    const db = new DatabaseSync(file);
    const tables = ['incidents', 'actions', 'deliveries', 'events', 'spans', 'model_calls'];
    const rowsOf = (table: string) => db.prepare(`SELECT body FROM ${table} ORDER BY at`).all();
    const records = tables.map((table) => [table, rowsOf(table).map(({ body }) => JSON.parse(String(body)))]);
    db.close();
    return Object.fromEntries(records);
  }
}
