import { expect, it } from 'vitest';
import { MINUTE, SECOND } from '../../src/domain/duration.ts';
import { stalled, startMonitor, webhook } from '../support/monitor.ts';

/** A relay of agents that nothing is due for, on which a person raises incidents. */
async function startRelay(settings: (id: string) => object = () => ({})) {
  const monitor = await startMonitor((id) => ({ idleThreshold: '1d', escalationThreshold: '2d', ...settings(id) }));
  monitor.agents = { Dev: stalled, Docs: stalled };
  await monitor.cron();
  await monitor.pass(SECOND);
  async function post(path: string, body = {}) {
    const reply = await monitor.api(`POST ${path}`, body);
    await monitor.settle();
    return reply;
  }
  return Object.assign(monitor, {
    post,
    escalate: async (agent: string, reason = 'Have a look') =>
      (await post(`/api/relays/${monitor.id}/agents/${agent}/escalate`, { reason })).incident.id,
    heard: (channel = 'alerts') =>
      monitor.sentTo(channel).map(({ at, body }) => `${Math.floor(at / SECOND)}s ${body.kind} ${body.agents}`.trim()),
  });
}

const answering =
  (status: number, headers = {}) =>
  () =>
    new Response('No', { status, headers });

it('retries a temporary failure at growing gaps, under one id, with later alerts waiting their turn', async () => {
  const relay = await startRelay();
  relay.replies.alerts = answering(503);
  const incident = await relay.escalate('Dev');
  await relay.post(`/api/incidents/${incident}/acknowledge`);
  await relay.post(`/api/incidents/${incident}/close`);
  await relay.pass(5 * SECOND);
  relay.replies = {};
  await relay.pass(MINUTE);
  expect(relay.heard()).toEqual([
    ...[1, 2, 4, 8].map((second) => `${second}s trigger Dev`),
    '8s acknowledge Dev',
    '8s resolve Dev',
  ]);
  expect(new Set(relay.sentTo('alerts').map(({ body }) => body.id)).size).toBe(3);
});

it('sends a channel nothing until its Retry-After is over, and holds up no other channel', async () => {
  const relay = await startRelay(() => ({ alerting: [webhook('alerts'), webhook('other')] }));
  relay.replies.alerts = answering(429, { 'Retry-After': '70' });
  await relay.escalate('Dev');
  relay.replies = {};
  await relay.escalate('Docs');
  await relay.evict();
  await relay.pass(2 * MINUTE);
  expect(relay.heard().toSorted()).toEqual(['1s trigger Dev', '71s trigger Dev', '71s trigger Docs']);
  expect(relay.heard('other')).toEqual(['1s trigger Dev', '1s trigger Docs']);
});

it('tries a channel that is down no more often for having many alerts waiting, and then sends them all', async () => {
  const relay = await startRelay(() => ({ alertRepeat: [], pollInterval: '10m' }));
  relay.replies.alerts = answering(503);
  for (let count = 0; count < 6; count++) await relay.post(`/api/incidents/${await relay.escalate('Dev')}/close`);
  await relay.pass(60 * MINUTE);
  relay.requests = [];
  await relay.pass(30 * MINUTE);
  expect(relay.heard()).toHaveLength(6);

  Object.assign(relay, { replies: {}, requests: [] });
  await relay.pass(6 * MINUTE);
  expect(relay.heard()).toHaveLength(12);
  expect((await relay.status()).outbox).toBe(0);
});

it('shows a permanent failure in the status until the channel works again', async () => {
  const relay = await startRelay(() => ({ alertRepeat: ['10m'] }));
  relay.replies.alerts = answering(403);
  await relay.escalate('Dev');
  await relay.pass(5 * MINUTE);
  expect((await relay.status()).channelFaults).toMatchObject([
    { channel: 'alerts', permanent: true, error: expect.stringContaining('403') },
  ]);

  relay.replies = {};
  await relay.pass(6 * MINUTE);
  expect(relay.heard()).toEqual(['1s trigger Dev', '601s trigger Dev']);
  expect((await relay.status()).channelFaults).toEqual([]);
});

it('after a refused trigger, opens with the next news, so that the channel also hears the end', async () => {
  const relay = await startRelay();
  const statuses = [503, 400];
  relay.replies.alerts = () => new Response('', { status: statuses.shift() ?? 200 });
  const incident = await relay.escalate('Dev');
  await relay.escalate('Dev', 'It is getting worse');
  await relay.pass(5 * SECOND);
  await relay.post(`/api/incidents/${incident}/close`);
  expect(relay.heard()).toEqual(['1s trigger Dev', '2s trigger Dev', '2s trigger Dev', '6s resolve Dev']);
});

it('chooses channels by relay and by severity', async () => {
  const relay = await startRelay((id) => ({
    relayServers: [
      { id, type: 'monitoring', url: 'https://relay.test' },
      { id: 'lab', type: 'push' },
    ],
    alerting: [
      webhook('ours', { relays: [id] }),
      webhook('theirs', { relays: ['lab'] }),
      webhook('pager', { minSeverity: 'critical' }),
    ],
    pollInterval: '1m',
  }));
  relay.agents.Dev = () => ['Do you want to proceed? (y/n)'];
  await relay.pass(5 * MINUTE);
  relay.replies.relay = answering(503);
  await relay.pass(5 * MINUTE);
  const severities = (channel: string) => relay.sentTo(channel).map(({ body }) => body.severity);
  expect(['ours', 'theirs', 'pager'].map(severities)).toEqual([['warning', 'critical'], [], ['critical']]);
});

it('leaves a trace of a snooze, and of a wider silence, on the incidents that they cover', async () => {
  const relay = await startRelay();
  const [dev, docs] = [await relay.escalate('Dev'), await relay.escalate('Docs')];
  await relay.post('/api/silences', { relay: relay.id, agent: 'Dev ', duration: '1h' });
  await relay.post('/api/silences', { relay: relay.id, agent: 'D*', duration: '2h' });
  const traces = async (id: string) =>
    (await relay.api(`GET /api/incidents/${id}`)).events.map(({ text }) => text).sort();
  expect(await traces(dev)).toEqual([`Silenced D* on ${relay.id} for 2h`, `Silenced Dev on ${relay.id} for 1h`]);
  expect(await traces(docs)).toEqual([`Silenced D* on ${relay.id} for 2h`]);
});
