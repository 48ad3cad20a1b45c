import { env } from 'cloudflare:workers';
import { expect, it, vi } from 'vitest';
import { Database } from '../../durable-objects/storage/database.ts';
import { readDocument, writeDocument } from '../../durable-objects/storage/versions.ts';
import { DAY, HOUR, MINUTE } from '../../src/domain/duration.ts';
import { writeHistory } from '../../src/history/write.ts';
import { span } from '../support/history-records.ts';
import { stalled, startMonitor } from '../support/monitor.ts';

const details = async (monitor) => (await monitor.api('GET /api/check')).checks.map(({ detail }) => detail).join('\n');

it('counts the rows of ticks and of hooks that were evicted before the tick', async () => {
  const monitor = await startMonitor();
  await monitor.cron();
  await monitor.pass(2 * MINUTE);
  const before = (await monitor.status()).spending;
  await monitor.pass(5 * MINUTE);
  const quiet = (await monitor.status()).spending;
  const rows = quiet.objectRows - before.objectRows;
  expect(rows).toBe(10 * (await monitor.status()).lastTick.rowsWritten);
  for (let beat = 0; beat < 5; beat++) {
    await monitor.api(`POST /api/relays/${monitor.id}/heartbeat`, { agent: 'Api', status: 'active' });
  }
  await monitor.evict();
  await monitor.pass(5 * MINUTE);
  const { objectRows, objectRequests, d1Rows } = (await monitor.status()).spending;
  expect(objectRows - quiet.objectRows - rows).toBeGreaterThanOrEqual(5);
  expect(objectRequests - quiet.objectRequests).toBeGreaterThanOrEqual(10 + 5 + 5);
  expect(d1Rows).toBeGreaterThan(0);
});

it("warns of the cap that the day's rate would spend, unless the plan is paid", async () => {
  const monitor = await startMonitor();
  await monitor.cron();
  await monitor.pass(MINUTE);
  await monitor.inside(({ storage }) => {
    const db = new Database(storage);
    const document = readDocument(db, 'monitor');
    writeDocument(db, 'monitor', { ...document, spending: { ...document.spending, objectRows: 20_000 } });
  });
  await monitor.evict();
  await monitor.pass(MINUTE);
  expect(await details(monitor)).toMatch(/daily cap of 100,000 Durable Object rows written.*stop at \d\d:\d\d UTC/);
  monitor.configure({ plan: 'paid' });
  expect(await details(monitor)).not.toContain('daily cap');
});

it('names a spent cap, and not the cron, when ticks have stopped for it', async () => {
  const monitor = await startMonitor();
  await monitor.cron();
  await monitor.pass(MINUTE);
  vi.setSystemTime(Date.now() + HOUR);
  expect(await details(monitor)).toContain('cron trigger');
  await monitor.inside(async ({ storage }) => {
    await storage.deleteAlarm();
    vi.spyOn(storage, 'setAlarm').mockRejectedValue(
      new Error('Exceeded allowed rows written in Durable Objects free tier.'),
    );
  });
  const text = await details(monitor);
  expect(text).toContain('a daily cap is spent until 00:00 UTC: Exceeded allowed rows written');
  expect(text).not.toContain('cron trigger');
});

it('makes room when D1 says that it is full, and loses none of what was waiting', async () => {
  const monitor = await startMonitor();
  const { DB } = env;
  await writeHistory(DB, [span(monitor.start - 9 * DAY, monitor.start - 8 * DAY, { agent: 'Old' })]);
  const agents = async () => (await DB.prepare("SELECT agent FROM spans WHERE agent IN ('Old', 'New')").raw()).flat();
  let isWrite = false;
  env.DB = {
    prepare(sql) {
      isWrite = sql.startsWith('INSERT');
      return DB.prepare(sql);
    },
    async batch(statements) {
      if (isWrite && (await agents()).includes('Old')) throw new Error('D1_ERROR: Exceeded maximum DB size.');
      return DB.batch(statements);
    },
  };
  monitor.agents.New = stalled;
  await monitor.cron();
  await monitor.pass(2 * MINUTE);
  expect(await agents()).toEqual(['New']);
});
