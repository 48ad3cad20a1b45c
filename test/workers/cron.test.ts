import { env } from 'cloudflare:workers';
import { beforeEach, expect, it, vi } from 'vitest';
import { parseConfig } from '../../src/config/parse.ts';
import { DAY, HOUR, MINUTE } from '../../src/domain/duration.ts';
import { keepHistory } from '../../src/history/upkeep.ts';
import { writeHistory } from '../../src/history/write.ts';
import { sendDailyReports } from '../../src/operations/daily-report.ts';
import { T0 } from '../support/alerts.ts';
import { freshDatabase } from '../support/d1.ts';
import { span, task } from '../support/history-records.ts';

const configOf = (settings) => parseConfig(JSON.stringify(settings), {});

beforeEach(async () => {
  await freshDatabase(T0);
  await writeHistory(env.DB, [
    ...[span(T0 - 9 * DAY, T0 - 8 * DAY), span(T0, null), span(T0, null, { relay: 'lab', agent: 'Secret' })],
    task(T0, T0 + HOUR, { lastWords: 'All pass.' }),
  ]);
});

it("sends each channel its own relays' report once a day at the local time, and tries a failed one again", async () => {
  const config = configOf({
    relayServers: ['main', 'lab'].map((id) => ({ id, type: 'push' })),
    dailyReport: { at: '08:00', timeZone: 'America/New_York' },
    alerting: [
      { channel: 'webhook', webhookUrl: 'http://127.0.0.1/all' },
      { channel: 'webhook', webhookUrl: 'http://127.0.0.1/main', relays: ['main'] },
      { channel: 'webhook', webhookUrl: 'http://127.0.0.1/urgent', minSeverity: 'critical' },
    ],
  });
  const fetch = vi.fn(async () => new Response()).mockResolvedValueOnce(new Response(null, { status: 503 }));
  const sentAt = async (at) => {
    const before = fetch.mock.calls.length;
    await sendDailyReports(env, config, at, fetch);
    return fetch.mock.calls.slice(before).map(([url]) => new URL(url).pathname);
  };
  const due = T0 + 13 * HOUR;
  expect(await sentAt(due - MINUTE)).toEqual([]);
  expect(await sentAt(due)).toEqual(['/all', '/main']);
  expect(await sentAt(due + MINUTE)).toEqual([]);
  expect(await sentAt(due + 5 * MINUTE)).toEqual(['/all']);
  expect(await sentAt(due + 12 * HOUR)).toEqual([]);
  expect(await sentAt(due + DAY + 3 * HOUR)).toEqual(['/all', '/main']);
  const [all, main] = fetch.mock.calls.map(([, { body }]) => body);
  expect(all).toMatch(/Finished: Round the totals.*All pass.*Secret/);
  expect(main).toContain('Frontend');
  expect(main).not.toContain('Secret');
});

it.each([
  [undefined, 460e6, 3],
  ['free', 440e6, 3],
  ['free', 460e6, 2],
  [undefined, 9.1e9, 2],
])('on the plan %s, with %d bytes stored, cron leaves %d of 3 spans', async (plan, bytes, left) => {
  const batch = async (statements) =>
    (await env.DB.batch(statements)).map((result) => ({ ...result, meta: { ...result.meta, size_after: bytes } }));
  await keepHistory({ prepare: (sql) => env.DB.prepare(sql), batch }, configOf({ plan }), T0 + HOUR);
  expect(await env.DB.prepare('SELECT count(*) AS n FROM spans').first('n')).toBe(left);
});
