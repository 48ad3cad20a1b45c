import { join, resolve } from 'node:path';
import { convertV4MiniflareOptions, Miniflare, NoOpLog } from 'miniflare';
import { MINUTE } from '../../src/domain/duration.ts';
import { keepingSignals } from '../signals.ts';
import { bundleWorker } from './bundle.ts';
import { serveDesktop } from './desktop.ts';
import { migrate } from './migrate.ts';
import { freePort, LOOPBACK } from './port.ts';
import { endWorkerdWithThisProcess } from './reaper.ts';
import { joinSlack, withSigningSecret } from './slack-socket.ts';
import { lockState } from './state-folder.ts';

/** The same as in wrangler.toml. */
export const COMPATIBILITY_DATE = '2026-12-01';

/** A line of the Worker's log. What the runtime itself prints has the event `runtime` and a `text`. */
export interface LogEntry extends Record<string, unknown> {
  time: string;
  level: string;
  event: string;
}

export interface TrackerOptions {
  configText: string;
  /** Secrets, and the values of the configuration's references. The Worker sees no others. */
  variables: Record<string, string>;
  stateDir: string;
  /** 0 or absent: any free port. */
  port?: number;
  onLog?(entry: LogEntry): void;
}

export interface Tracker {
  url: string;
  runCron(): Promise<void>;
  database(): Promise<D1Database>;
  stop(): Promise<void>;
}

function runtimeEntry(level: string, text: string): LogEntry {
  return { time: new Date().toISOString(), level, event: 'runtime', text };
}

function toEntry(level: string, message: string): LogEntry {
  try {
    const entry = JSON.parse(message);
    if (typeof entry.event === 'string') return entry;
  } catch {
    // Not one of the Worker's own lines.
  }
  return runtimeEntry(level, message);
}

/** With no `worker`, it has the database alone. */
function createRuntime(options: TrackerOptions, worker?: { script: string; port: number }): Miniflare {
  const { script = 'export default {};', port = 0 } = worker ?? {};
  const settings = convertV4MiniflareOptions({
    // Stored state is filed under this name and the database's.
    name: 'progress-tracker',
    modules: [{ type: 'ESModule', path: 'worker.js', contents: script }],
    compatibilityDate: COMPATIBILITY_DATE,
    bindings: { TRACKER_URL: `http://${LOOPBACK}:${port}`, ...options.variables, TRACKER_CONFIG: options.configText },
    serviceBindings: { DESKTOP: serveDesktop as never },
    d1Databases: { DB: 'progress-tracker' },
    durableObjects: worker && { RELAY_MONITOR: { className: 'RelayMonitor', useSQLite: true } },
    resourcePersistencePath: resolve(options.stateDir),
    resourceTmpPath: resolve(join(options.stateDir, 'tmp')),
    host: LOOPBACK,
    port,
    // Otherwise miniflare downloads sample data for `request.cf`.
    cf: false,
    log: new NoOpLog(),
    logRequests: false,
    handleStructuredLogs: ({ level, message }) => options.onLog?.(toEntry(level, message)),
  });
  endWorkerdWithThisProcess();
  return keepingSignals(() => new Miniflare(settings));
}

async function databaseOf(runtime: Miniflare): Promise<D1Database> {
  return (await runtime.getD1Database('DB')) as unknown as D1Database;
}

/** In a runtime of its own, so that no request or alarm meets a database that is half made. */
async function migrateState(options: TrackerOptions): Promise<void> {
  const runtime = createRuntime(options);
  try {
    await migrate(await databaseOf(runtime));
  } finally {
    await runtime.dispose();
  }
}

/** The Worker on miniflare, migrated. Its cron has run once when this resolves, and then runs each minute. */
export async function startTracker(given: TrackerOptions): Promise<Tracker> {
  const options = { ...given, variables: withSigningSecret(given.variables) };
  const unlock = lockState(options.stateDir);
  let runtime: Miniflare | undefined;
  let timer: NodeJS.Timeout | undefined;
  let leaveSlack: (() => void) | undefined;
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    clearInterval(timer);
    leaveSlack?.();
    stopping ??= Promise.resolve(runtime?.dispose()).finally(unlock);
    return stopping;
  };

  try {
    await migrateState(options);
    const script = await bundleWorker();
    const port = await freePort(options.port ?? 0);
    const miniflare = createRuntime(options, { script, port });
    runtime = miniflare;
    const database = (): Promise<D1Database> => databaseOf(miniflare);
    const runCron = async (): Promise<void> => {
      const { outcome } = await (await miniflare.getWorker()).scheduled({ cron: '* * * * *' });
      if (outcome !== 'ok') throw new Error(`The scheduled run ended with "${outcome}"`);
    };
    const runCronOrLog = (): Promise<void> =>
      runCron().catch((error: Error) => {
        if (!stopping) options.onLog?.(runtimeEntry('error', error.message));
      });

    await miniflare.ready;
    await runCronOrLog();
    timer = setInterval(() => void runCronOrLog(), MINUTE);
    const url = `http://${LOOPBACK}:${port}`;
    leaveSlack = await joinSlack(options, url);
    return { url, runCron, database, stop };
  } catch (error) {
    await stop().catch(() => {});
    throw error;
  }
}
