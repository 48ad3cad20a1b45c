import { env } from 'cloudflare:workers';
import { describe, expect, it, vi } from 'vitest';
import { Journal } from '../../durable-objects/journal.ts';
import { HistoryQueue } from '../../durable-objects/storage/history-queue.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/domain/duration.ts';
import { writeHistory } from '../../src/history/write.ts';
// Loaded now, so that the SDK's loading does not count against the model's timeout.
import '../../src/llm/providers/claude.ts';
import { action } from '../support/history-records.ts';
import { breakDatabase, stalled, startMonitor } from '../support/monitor.ts';

async function withStalledAgent(settings: object = {}) {
  const monitor = await startMonitor(() => ({ idleThreshold: '100s', escalationThreshold: '200s', ...settings }));
  monitor.agents.Dev = stalled;
  await monitor.cron();
  return monitor;
}

const seconds = (requests: { at: number }[]) => requests.map(({ at }) => Math.floor(at / SECOND));

describe('the alarm', () => {
  it('fires at a stored deadline between polls', async () => {
    const monitor = await withStalledAgent();
    await monitor.pass(205 * SECOND);
    expect(seconds(monitor.messages())).toEqual([100, 200]);
    expect(seconds(monitor.sentTo('alerts'))).toEqual([200]);
  });

  it('fires hardly more often than the polls need, whatever is failing', async () => {
    const monitor = await withStalledAgent({ pollInterval: '1m' });
    monitor.replies.alerts = () => new Response('', { status: 503 });
    breakDatabase();
    await monitor.pass(HOUR);
    // A poll and a try at history each minute, and a try at the alert every five.
    expect(monitor.alarms).toBeLessThan(160);
    expect(monitor.sentTo('alerts').length).toBeGreaterThan(10);
  });

  it('is revived by cron when it has been lost', async () => {
    const monitor = await withStalledAgent();
    await monitor.pass(SECOND);
    await monitor.inside((state) => state.storage.deleteAlarm());
    await monitor.pass(MINUTE);
    expect(seconds(monitor.polls())).toEqual([0]);
    await monitor.cron();
    await monitor.pass(31 * SECOND);
    expect(seconds(monitor.polls())).toEqual([0, 61, 91]);
  });

  it('stops when the relay is removed, after resolving its incidents', async () => {
    const monitor = await withStalledAgent();
    await monitor.pass(205 * SECOND);
    monitor.configure({ relayServers: [] });
    await monitor.pass(MINUTE);
    expect(monitor.sentTo('alerts').at(-1).body).toMatchObject({ kind: 'resolve', resolution: 'removed' });
    expect(await monitor.alarm()).toBeNull();
  });
});

describe('when a poll takes the whole request budget', () => {
  async function crowded() {
    const monitor = await withStalledAgent({ requestBudget: 20 });
    let step = 0;
    for (let count = 0; count < 15; count++) {
      monitor.agents[`Busy${count}`] = () => [`Edited ${(++step * 7919).toString(26).replace(/\d/g, 'z')}.ts`];
    }
    return monitor;
  }

  it('a reminder still goes out, though each poll outlasts its interval', async () => {
    const monitor = await crowded();
    monitor.replies.relay = () => void vi.setSystemTime(Date.now() + 2 * SECOND);
    await monitor.pass(4 * MINUTE);
    expect(monitor.messages()).not.toEqual([]);
  });

  it('a reminder does not wait for a channel that hangs', async () => {
    const monitor = await crowded();
    await monitor.pass(95 * SECOND);
    let hanging = true;
    monitor.replies.alerts = async () => {
      while (hanging) await scheduler.wait(5);
    };
    await monitor.api(`POST /api/relays/${monitor.id}/agents/Busy0/escalate`, {});
    await monitor.pass(10 * SECOND, 1);
    hanging = false;
    const sent = seconds(monitor.messages());
    await monitor.settle();
    expect(sent).toEqual([100]);
  });
});

describe('after an eviction', () => {
  it('deadlines stand, and no step is taken twice', async () => {
    const monitor = await withStalledAgent();
    for (let count = 0; count < 10; count++) {
      await monitor.pass(25 * SECOND);
      await monitor.evict();
    }
    expect(seconds(monitor.messages())).toEqual([100, 200]);
    expect(seconds(monitor.sentTo('alerts'))).toEqual([200]);
    expect((await monitor.status()).agents).toMatchObject([{ name: 'Dev', condition: 'idle' }]);
  });

  it('a heartbeat that no tick had saved is still known, and so is its deadline', async () => {
    const monitor = await startMonitor((id) => ({
      relayServers: [{ id, type: 'push' }],
      pollInterval: '1h',
      heartbeatStale: '40s',
    }));
    await monitor.cron();
    await monitor.pass(SECOND);
    await monitor.api(`POST /api/relays/${monitor.id}/heartbeat`, { agent: 'Importer', currentTask: 'Import orders' });
    await monitor.evict();
    await monitor.pass(MINUTE);
    expect((await monitor.status()).incidents).toMatchObject([
      { agent: 'Importer', condition: 'silent', task: 'Import orders', openedAt: monitor.start + 49 * SECOND },
    ]);
  });

  it('the outboxes still hold a reminder, an alert and history', async () => {
    const monitor = await withStalledAgent({ idleThreshold: '1h', escalationThreshold: '2h' });
    await monitor.pass(SECOND);
    const mendDatabase = breakDatabase();
    monitor.replies.alerts = monitor.replies.relay = () => new Response('', { status: 503 });
    await monitor.stub().command('Dev', { type: 'escalate' }, 'ana');
    await monitor.stub().command('Dev', { type: 'remind' }, 'ana');
    await monitor.settle();
    await monitor.evict();

    mendDatabase();
    monitor.replies = {};
    await monitor.pass(MINUTE);
    expect(monitor.messages()).toHaveLength(1);
    expect((await monitor.api(`GET /api/deliveries?relay=${monitor.id}`)).deliveries).toMatchObject([
      { outcome: 'delivered', attempts: 2 },
    ]);
    const { actions } = await monitor.api(`GET /api/actions?relay=${monitor.id}`);
    expect(actions.map(({ type }) => type).sort()).toEqual(['escalate', 'remind']);
    expect((await monitor.status()).outbox).toBe(0);
  });
});

describe('a silence made through the API', () => {
  it('holds back actions until it runs out, even with the database down', async () => {
    const monitor = await withStalledAgent();
    await monitor.api('POST /api/silences', { relay: monitor.id, agent: 'Dev', duration: '310s' });
    breakDatabase();
    await monitor.evict();
    await monitor.pass(315 * SECOND);
    expect(seconds(monitor.messages())).toEqual([310]);
    expect(monitor.sentTo('alerts')).toEqual([]);
  });

  it.each([
    ['Dev*', ['Dev*']],
    ['*', ['*']],
    ['De*', ['Dev', 'Dev*']],
    ['*\\*', ['*', 'Dev*']],
  ])("reads %s as an agent's name before it reads it as a pattern", async (agent, expected) => {
    const monitor = await withStalledAgent();
    Object.assign(monitor.agents, { 'Dev*': stalled, '*': stalled });
    await monitor.pass(SECOND);
    await monitor.api('POST /api/silences', { relay: monitor.id, agent, duration: '1h' });
    const { agents } = await monitor.status();
    expect(agents.flatMap(({ name, silenced }) => (silenced ? name : [])).toSorted()).toEqual(expected);
  });

  it('takes hold even if a later read of the settings fails', async () => {
    const monitor = await withStalledAgent();
    const silence = { id: 's', createdBy: 'ana', createdAt: Date.now(), expiresAt: Date.now() + HOUR };
    let reads = 0;
    const all = async () => {
      if (++reads > 1) throw new Error('storage is down');
      while (reads < 2) await scheduler.wait(1);
      return { results: [{ body: JSON.stringify(silence) }] };
    };
    env.DB = { prepare: () => ({ bind: () => ({ all }) }), batch: async () => [] };
    await Promise.all([monitor.stub().wake(), monitor.stub().wake()]);
    await monitor.pass(2 * MINUTE);
    expect((await monitor.status()).agents).toMatchObject([{ silenced: true }]);
  });
});

it("spends no more than the model's daily budget, and reminds all the same", async () => {
  const llm = { apiKey: 'test-key', baseUrl: 'https://model.test', dailyBudget: 1, timeout: '1m' };
  const monitor = await withStalledAgent({ llm, pollInterval: '1m' });
  monitor.replies.model = () => new Response('', { status: 500 });
  monitor.agents.Docs = stalled;
  await monitor.pass(2 * MINUTE);
  expect(monitor.sentTo('model')).toHaveLength(1);
  expect(monitor.messages()).toHaveLength(2);
  expect(monitor.logs).toContainEqual(expect.objectContaining({ event: 'model', outcome: 'daily_budget_spent' }));

  vi.setSystemTime(Date.now() + DAY);
  monitor.agents = { Web: stalled };
  await monitor.pass(3 * MINUTE);
  expect(monitor.sentTo('model')).toHaveLength(2);
});

it('does not repeat an unanswered restart whose new process was seen, though that has gone since', async () => {
  const monitor = await withStalledAgent({ pollInterval: '1s' });
  let connections = [{ id: 'Dev', created_at: 1 }];
  monitor.replies.relay = (order) => {
    if (monitor.requests.at(-1).path.endsWith('/connections')) return Response.json(connections);
    if (!order) return undefined;
    connections = [{ id: 'Dev', created_at: 2 }];
    return new Response('Gateway timeout', { status: 504 });
  };
  await monitor.pass(2 * SECOND);
  await monitor.api(`POST /api/relays/${monitor.id}/agents/Dev/restart`, {});
  await monitor.pass(1500);
  connections = [];
  await monitor.pass(30 * SECOND);
  expect(monitor.requests.flatMap(({ body }) => body?.action ?? [])).toEqual(['restart']);
  expect((await monitor.api(`GET /api/actions?relay=${monitor.id}&type=restart&outcome=done`)).actions).toHaveLength(1);
});

it('logs a failing poll once for each cause', async () => {
  const monitor = await withStalledAgent();
  for (const status of [503, 401]) {
    monitor.replies.relay = () => new Response('', { status });
    await monitor.pass(2 * MINUTE);
  }
  expect(monitor.logs.filter(({ event }) => event === 'poll_failed')).toHaveLength(2);
});

describe('cron', () => {
  it('deletes history that is past its retention', async () => {
    const monitor = await startMonitor(() => ({ retention: '7d' }));
    const aged = (days: number) =>
      action({ id: `${days} days`, relay: monitor.id, incidentId: undefined, at: Date.now() - days * DAY });
    await writeHistory(env.DB, [aged(6), aged(8)]);
    await monitor.cron();
    expect((await monitor.api(`GET /api/actions?relay=${monitor.id}`)).actions).toMatchObject([{ id: '6 days' }]);
  });

  it.each<[string, (monitor) => unknown]>([
    ['the database is down', breakDatabase],
    ['a stored relay cannot be read', () => env.DB.exec("INSERT INTO relays VALUES ('lost', 'garbage', 0)")],
    ['ticks have stopped', () => vi.setSystemTime(Date.now() + 3 * MINUTE)],
  ])('pings the watchdog, but not once %s', async (_, spoil) => {
    const monitor = await withStalledAgent({ watchdogUrl: 'https://watchdog.test/ping' });
    await monitor.pass(SECOND);
    await monitor.cron();
    expect(monitor.sentTo('watchdog')).toHaveLength(1);
    await spoil(monitor);
    await monitor.cron();
    expect(monitor.sentTo('watchdog')).toHaveLength(1);
  });
});

describe('while ticks fail', () => {
  it('a bad configuration neither spins nor loses state', async () => {
    const monitor = await withStalledAgent();
    await monitor.pass(205 * SECOND);
    const { incidents } = await monitor.status();
    monitor.configure({ idleTreshold: '5m' });
    monitor.alarms = 0;
    await monitor.evict();
    await monitor.pass(10 * MINUTE);
    expect(monitor.alarms).toBeLessThanOrEqual(21);
    expect(monitor.logs.at(-1)).toMatchObject({ event: 'tick_failed', error: expect.stringContaining('idleTreshold') });

    monitor.configure();
    await monitor.pass(MINUTE);
    expect(await monitor.status()).toMatchObject({ reachable: true, incidents: [{ id: incidents[0].id }] });
    expect([monitor.messages().length, monitor.sentTo('alerts').length]).toEqual([2, 1]);
  });

  it('a reply that cannot be stored is an outage, of which a person hears', async () => {
    const monitor = await withStalledAgent({ idleThreshold: '1d', escalationThreshold: '2d' });
    const { add } = HistoryQueue.prototype;
    vi.spyOn(HistoryQueue.prototype, 'add').mockImplementation(function (records) {
      if (JSON.stringify(records).includes('Huge')) throw new Error('SQLITE_TOOBIG');
      add.call(this, records);
    });
    monitor.agents.Huge = stalled;
    await monitor.pass(MINUTE);
    monitor.agents = { Dev: stalled };
    await monitor.pass(5 * MINUTE);
    expect(monitor.sentTo('alerts').map(({ body }) => body)).toMatchObject([
      { event: 'trigger', condition: 'unreachable', reason: expect.stringContaining('SQLITE_TOOBIG') },
      { event: 'resolve' },
    ]);
  });

  it('alerts are still retried, and calls from outside do not hurry the next tick', async () => {
    const monitor = await withStalledAgent();
    monitor.replies.alerts = () => new Response('', { status: 503, headers: { 'Retry-After': '45' } });
    await monitor.pass(205 * SECOND);
    vi.spyOn(Journal.prototype, 'rewrite').mockImplementation(() => {
      throw new Error('a defect');
    });
    Object.assign(monitor, { replies: {}, requests: [] });
    for (let count = 0; count < 30; count++) {
      await monitor.stub().wake();
      await monitor.pass(2 * SECOND);
    }
    expect(seconds(monitor.polls())).toEqual([230, 260]);
    expect(seconds(monitor.sentTo('alerts'))).toEqual([245]);
  });
});
