// The real Worker, with a database that asks the test, before each query, whether to go wrong.
import worker, { RelayMonitor as RealMonitor } from '../../../src/index.ts';

declare const DATABASE_WEATHER_URL: string;

async function query(run: () => Promise<unknown>, garbled?: unknown) {
  const fault = await (await fetch(DATABASE_WEATHER_URL)).json();
  if (!fault.kind) return run();
  // A write that hangs lands after the tracker has given up on it, and perhaps after later ones.
  if (fault.kind === 'hang') await scheduler.wait(20_000);
  if (fault.carriedOut) await run();
  if (fault.kind === 'garbage' && garbled) return garbled;
  if (fault.kind === '50 MB' && garbled) return { results: [{ body: 'x'.repeat(50 * 1024 * 1024) }] };
  throw new Error(`D1_ERROR: ${fault.kind === 'garbage' ? fault.garbage : 'Network connection lost.'}`);
}

function unreliable(real: D1PreparedStatement) {
  return {
    real,
    bind: (...values) => unreliable(real.bind(...values)),
    all: () => query(() => real.all(), { results: [{ body: '{"' }] }),
    first: (column) => query(() => (column ? real.first(column) : real.first())),
    run: () => query(() => real.run()),
  };
}

const wrapped = new WeakMap();

function withFaults(env) {
  const DB = {
    prepare: (sql) => unreliable(env.DB.prepare(sql)),
    batch: (statements) => query(() => env.DB.batch(statements.map(({ real }) => real))),
  };
  if (!wrapped.has(env)) wrapped.set(env, { ...env, DB });
  return wrapped.get(env);
}

export class RelayMonitor extends RealMonitor {
  constructor(ctx, env) {
    super(ctx, withFaults(env));
  }
}

export default {
  fetch: (request, env, ctx) => worker.fetch(request, withFaults(env), ctx),
  scheduled: (controller, env) => worker.scheduled(controller, withFaults(env)),
};
