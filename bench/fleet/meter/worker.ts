// The real Worker, with counters between it and the platform. They do not rely on anything that it says of itself.
import { Database } from '../../../durable-objects/storage/database.ts';
import { writeList } from '../../../durable-objects/storage/versions.ts';
import type { Env } from '../../../src/env.ts';
import worker, { RelayMonitor } from '../../../src/index.ts';
import { meterD1 } from './d1.ts';
import type { Readings, Round } from './readings.ts';

/** Locally all objects share one isolate, so this outlives their eviction. */
const readings: Readings = { rounds: {}, wakes: [], d1: [] };

/** A request belongs to the relay that its address names, or else to the only relay there is. */
const platformFetch = globalThis.fetch;
globalThis.fetch = (url, init) => {
  const [only, ...others] = Object.values(readings.rounds);
  const rounds = others.length === 0 ? only : readings.rounds[String(url).split('/')[3] ?? ''];
  for (const round of rounds?.slice(-1) ?? []) round.requests++;
  return platformFetch(url, init);
};

function meterObject(ctx: DurableObjectState, rounds: Round[]): void {
  const { storage } = ctx;
  const exec = storage.sql.exec.bind(storage.sql);
  const setAlarm = storage.setAlarm.bind(storage);
  const waitUntil = ctx.waitUntil.bind(ctx);
  const inRound = (count: (round: Round) => void): void => rounds.slice(-1).forEach(count);

  storage.sql.exec = <Row extends Record<string, SqlStorageValue>>(query: string, ...values: SqlStorageValue[]) => {
    const cursor = exec<Row>(query, ...values);
    const sizes = values.map((value) => (value instanceof ArrayBuffer ? value.byteLength : String(value).length));
    // A cursor's counts are final once its caller has read it.
    queueMicrotask(() =>
      inRound((round) => {
        round.rowsWritten += cursor.rowsWritten;
        round.rowsRead += cursor.rowsRead;
        round.largestValue = Math.max(round.largestValue, ...sizes);
      }),
    );
    return cursor;
  };
  storage.setAlarm = (time) => {
    inRound((round) => round.rowsWritten++);
    return setAlarm(time);
  };
  ctx.waitUntil = (work) => {
    waitUntil(work.finally(() => inRound((round) => Object.assign(round, { activeMs: Date.now() - round.at }))));
  };
}

class MeteredMonitor extends RelayMonitor {
  readonly #rounds: Round[];
  readonly #createdAt: number;
  #used = false;
  #ticked = false;

  constructor(ctx: DurableObjectState, env: Env) {
    const createdAt = Date.now();
    const relay = ctx.id.name ?? '';
    readings.rounds[relay] ??= [];
    meterD1(env.DB, readings.d1);
    meterObject(ctx, readings.rounds[relay]);
    super(ctx, env);
    this.#rounds = readings.rounds[relay];
    this.#createdAt = createdAt;
  }

  override async alarm(): Promise<void> {
    const at = this.#begin();
    const round: Round = {
      at,
      cold: !this.#ticked,
      activeMs: 0,
      requests: 0,
      rowsWritten: 0,
      rowsRead: 0,
      largestValue: 0,
    };
    this.#ticked = true;
    this.#rounds.push(round);
    await super.alarm();
    await this.ctx.storage.sync();
    round.ms = Date.now() - at;
    round.activeMs = Math.max(round.activeMs, round.ms);
  }

  override async wake(origin?: string): Promise<{ ticking: boolean }> {
    const at = this.#begin();
    const result = await super.wake(origin);
    readings.wakes.push({ at, ms: Date.now() - at });
    return result;
  }

  override async status(): ReturnType<RelayMonitor['status']> {
    const at = this.#begin();
    const result = await super.status();
    readings.wakes.push({ at, ms: Date.now() - at });
    return result;
  }

  override async push(push: Parameters<RelayMonitor['push']>[0]): ReturnType<RelayMonitor['push']> {
    const at = this.#begin();
    const result = await super.push(push);
    readings.wakes.push({ at, ms: Date.now() - at });
    return result;
  }

  seed(memories: string): void {
    this.#begin();
    writeList(new Database(this.ctx.storage), 'memories', JSON.parse(memories));
  }

  /** The first call to an object also pays for its constructor. */
  #begin(): number {
    const at = this.#used ? Date.now() : this.#createdAt;
    this.#used = true;
    return at;
  }
}

export { MeteredMonitor as RelayMonitor };

export default {
  async fetch(request, env, ctx) {
    const [, area, relay] = new URL(request.url).pathname.split('/');
    meterD1(env.DB, readings.d1);
    if (area !== 'meter') return worker.fetch(request, env, ctx);
    if (!relay) return Response.json(readings);
    const objects = env.RELAY_MONITOR as unknown as DurableObjectNamespace<MeteredMonitor>;
    await objects.getByName(relay).seed(await request.text());
    return new Response();
  },
  scheduled(controller, env) {
    meterD1(env.DB, readings.d1);
    return worker.scheduled(controller, env);
  },
} satisfies ExportedHandler<Env>;
