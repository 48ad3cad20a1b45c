import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { convertV4MiniflareOptions, Miniflare, NoOpLog } from 'miniflare';
import { bundleWorker } from '../../../cli/serve/bundle.ts';
import { migrate } from '../../../cli/serve/migrate.ts';
import { endWorkerdWithThisProcess } from '../../../cli/serve/reaper.ts';
import { COMPATIBILITY_DATE } from '../../../cli/serve/tracker.ts';
import type { RelayStatus } from '../../../src/domain/views.ts';
import type { AgentRecord } from '../../../src/record/record.ts';
import type { Readings } from './readings.ts';

const TOKEN = 'bench-token-0123456789abcdef0123456789';

export interface MeteredTracker {
  /** The warnings and errors that the Worker has logged. */
  complaints: string[];
  seed(relay: string, memories: [string, AgentRecord][]): Promise<void>;
  runCron(): Promise<void>;
  readings(): Promise<Readings>;
  status(): Promise<RelayStatus[]>;
  database: D1Database;
  migrationMs: number;
  url: string;
  get(path: string): Promise<string>;
  post(path: string, body: object): Promise<string>;
  stop(): Promise<void>;
}

/** The meter alone. It imports the very bundle that `serve` runs. */
async function bundleMeter(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'worker.ts')],
    bundle: true,
    write: false,
    format: 'esm',
    external: ['node:*'],
    plugins: [
      {
        name: 'worker',
        setup: ({ onResolve }) =>
          onResolve({ filter: /src\/index\.ts$/ }, () => ({ path: './worker.js', external: true })),
      },
    ],
  });
  return outputFiles.map((file) => file.text).join('');
}

/** `fillReleased` is given the database as the first release left it. */
export async function startMeteredTracker(
  config: object,
  fillReleased?: (db: D1Database) => Promise<void>,
): Promise<MeteredTracker> {
  const stateDir = await mkdtemp(join(tmpdir(), 'tracker-bench-'));
  const complaints: string[] = [];
  endWorkerdWithThisProcess();
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modules: [
        { type: 'ESModule', path: 'meter.js', contents: await bundleMeter() },
        { type: 'ESModule', path: 'worker.js', contents: await bundleWorker() },
      ],
      compatibilityDate: COMPATIBILITY_DATE,
      bindings: { TRACKER_TOKEN: TOKEN, TRACKER_CONFIG: JSON.stringify(config) },
      d1Databases: { DB: 'bench' },
      durableObjects: { RELAY_MONITOR: { className: 'RelayMonitor', useSQLite: true } },
      resourcePersistencePath: stateDir,
      host: '127.0.0.1',
      cf: false,
      log: new NoOpLog(),
      handleStructuredLogs({ level, message }) {
        if (level === 'warn' || level === 'error') complaints.push(message);
      },
    }),
  );
  const url = await miniflare.ready;
  const database = (await miniflare.getD1Database('DB')) as unknown as D1Database;
  await migrate(database, (name) => name.startsWith('0001'));
  await fillReleased?.(database);
  const migratingFrom = Date.now();
  await migrate(database);
  const migrationMs = Date.now() - migratingFrom;

  async function ask(path: string, body?: string): Promise<string> {
    const headers = { authorization: `Bearer ${TOKEN}` };
    const response = await fetch(new URL(path, url), { method: body ? 'POST' : 'GET', headers, body });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response.text();
  }

  return {
    complaints,
    seed: async (relay, memories) => void (await ask(`/meter/${relay}`, JSON.stringify(memories))),
    runCron: async () => void (await (await miniflare.getWorker()).scheduled({ cron: '* * * * *' })),
    readings: async () => JSON.parse(await ask('/meter')),
    status: async () => JSON.parse(await ask('/api/status')).relays,
    database,
    migrationMs,
    url: url.origin,
    get: ask,
    post: (path, body) => ask(path, JSON.stringify(body)),
    async stop() {
      await miniflare.dispose();
      await rm(stateDir, { recursive: true, force: true });
    },
  };
}

/** The resident memory and the CPU time so far of the workerd that this process has started. */
export function workerdUsage(): { megabytes: number; cpuSeconds: number } {
  const processes = execFileSync('ps', ['-A', '-o', 'ppid=,rss=,time=,comm='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const [, kilobytes, time = ''] =
    processes.find(([parent, , , name]) => Number(parent) === process.pid && name?.endsWith('workerd')) ?? [];
  const cpuSeconds = time.split(':').reduce((total, part) => total * 60 + Number(part), 0);
  return { megabytes: Number(kilobytes) / 1024, cpuSeconds };
}
