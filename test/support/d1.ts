import { applyD1Migrations, reset } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { meterD1 } from '../../bench/fleet/meter/d1.ts';

const calls = [];

export async function costOf(work: () => Promise<unknown>) {
  meterD1(env.DB, calls);
  calls.length = 0;
  await work();
  const total = (key) => calls.reduce((sum, call) => sum + call[key], 0);
  return { read: total('rowsRead'), written: total('rowsWritten') };
}

/** An empty database that was migrated at `now`. */
export async function freshDatabase(now: number) {
  await reset();
  await applyD1Migrations(env.DB, env.TEST_MIGRATIONS);
  await env.DB.prepare('UPDATE rollup_state SET until = ?').bind(now).run();
}
