import { createHmac } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import * as z from 'zod';
import { reportSchema } from '../../src/domain/report.ts';
import { relayStatusSchema } from '../../src/domain/views.ts';
import { agentReportSchema, incidentReportSchema } from '../../src/operations/reports.ts';
import { startServer } from '../support/loopback.ts';
import { busy, startScriptedRelay } from '../support/scripted-relay.ts';
import { startTestTracker, type TestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

const ODD_NAME = '../a b?c%20#d';

let relay: Awaited<ReturnType<typeof startScriptedRelay>>;
let webhook: Awaited<ReturnType<typeof startServer>>;
let tracker: TestTracker;

async function call(route: string, body?: unknown, headers: Record<string, string> = {}) {
  const [method, path] = route.split(' ');
  const text = body === undefined || typeof body === 'string' ? body : JSON.stringify(body);
  const response = await tracker.api(path, { method, body: text, headers });
  const raw = await response.text();
  const json = response.headers.get('Content-Type')?.includes('json') ? JSON.parse(raw) : undefined;
  return { status: response.status, type: response.headers.get('Content-Type'), raw, json };
}

const get = async (path: string) => (await call(`GET ${path}`)).json;
const agentPath = (name: string) => `/api/relays/main/agents/${encodeURIComponent(name)}`;

beforeAll(async () => {
  relay = await startScriptedRelay({ Web: busy(), Api: busy(), Docs: busy(), Ops: busy(), [ODD_NAME]: busy() });
  const relayServers = [{ id: 'main', url: relay.url, apiKey: 'file-key' }];
  webhook = await startServer();
  const alerting = { webhookUrl: webhook.url };
  tracker = await startTestTracker({ pollInterval: '1s', relayServers, alerting }, { SOME_SECRET: 'never-sent' });
  await until(async () => (await get('/api/status')).relays[0].agents.length === 5, 'the first poll');
});

afterAll(async () => {
  await tracker?.stop();
  await relay?.close();
  await webhook?.close();
});

describe('agents', () => {
  it('are listed and shown in the documented shapes, whatever their names', async () => {
    const [status] = z.array(relayStatusSchema).parse((await get('/api/status')).relays);
    expect(status).toMatchObject({ id: 'main', reachable: true });
    expect(agentReportSchema.parse(await get(agentPath(ODD_NAME)))).toMatchObject({
      name: ODD_NAME,
      live: true,
      health: { stuck: 0, error: 0, loop: 0, recoveryAttempts: 0 },
    });
    for (const name of ['Nobody', '__proto__']) expect((await get(agentPath(name))).error.code).toBe('not_found');
  });

  it('are reminded, restarted, stopped and started, on the record', async () => {
    const by = { 'X-Actor': 'deploy job' };
    expect((await call(`POST ${agentPath('Ops')}/remind`, { text: 'Look at the queue' }, by)).status).toBe(200);
    for (const command of ['restart', 'stop', 'start']) {
      expect((await call(`POST ${agentPath('Ops')}/${command}`, undefined, by)).json).toMatchObject({
        action: { type: command },
      });
      await until(() => relay.orders.some(({ body }) => body.action === command), command);
    }
    expect(relay.orders[0]).toMatchObject({
      agent: 'Ops',
      body: { text: expect.stringContaining('Look at the queue') },
    });
    const report = await until(async () => {
      const agent = await get(agentPath('Ops'));
      return agent.actions.length >= 4 && agent;
    }, 'the actions to be in history');
    expect(new Set(report.actions.map((action) => action.by))).toEqual(new Set(['deploy job (api)']));
    expect(report.recoveries.length).toBeGreaterThan(0);
  });

  it('have their lessons as Markdown, and their numbers as metrics', async () => {
    const lessons = await call('GET /api/relays/main/lessons.md');
    expect([lessons.type, lessons.raw]).toEqual([
      'text/markdown; charset=utf-8',
      (await get('/api/relays/main/lessons')).markdown,
    ]);
    expect((await call('GET /metrics')).raw).toContain('progress_tracker_relay_up{relay="main"} 1\n');
  });
});

describe('incidents', () => {
  it('are raised with any body or none, and paged without gaps', async () => {
    const form = { 'Content-Type': 'application/x-www-form-urlencoded' };
    const raised = [
      await call(`POST ${agentPath('Web')}/escalate`),
      await call(`POST ${agentPath('Api')}/escalate`, '', { 'Content-Type': 'application/json' }),
      await call(`POST ${agentPath('Docs')}/escalate`, { reason: 'Looks odd' }, form),
    ].map(({ json }) => json.incident.id);
    const first = await get('/api/incidents?condition=manual&limit=2');
    const second = await get(`/api/incidents?condition=manual&limit=2&cursor=${first.nextCursor}`);
    expect([...first.incidents, ...second.incidents].map(({ id }) => id)).toEqual(raised.reverse());
    expect(second.nextCursor).toBeNull();
  });

  it('reach a webhook that has only a URL, signed with a secret that an admin can read', async () => {
    expect((await call(`POST ${agentPath('Web')}/escalate`, { reason: null })).status).toBe(200);
    const { headers, body } = await until(() => webhook.requests[0], 'the alert');
    const { secret } = await get('/api/webhook-secret');
    const digest = createHmac('sha256', secret).update(`${headers['x-tracker-timestamp']}.${body}`).digest('hex');
    expect(headers['x-tracker-signature']).toBe(`sha256=${digest}`);
    expect(secret).not.toContain(tracker.token);
  });

  it('are acknowledged, marked as false and closed', async () => {
    const path = `/api/incidents/${(await call(`POST ${agentPath(ODD_NAME)}/escalate`)).json.incident.id}`;
    expect((await call(`POST ${path}/acknowledge`)).json.incident).toMatchObject({
      state: 'acknowledged',
      acknowledgedBy: 'api',
    });
    expect((await call(`POST ${path}/false-alarm`)).json.incident.falseAlarm).toBe(true);
    expect((await call(`POST ${path}/close`)).json.incident.resolution).toBe('closed');
    expect((await call(`POST ${path}/acknowledge`)).status).toBe(409);
    const report = incidentReportSchema.parse(await get(path));
    expect(report.incident).toMatchObject({ state: 'resolved', falseAlarm: true });
    expect(report.events.map(({ type }) => type)).toContain('false_alarm');
    await until(async () => (await get('/api/analytics')).totals.falseAlarms === 1, 'its alert to be delivered');
    expect(reportSchema.parse(await get('/api/report')).agents.map(({ name }) => name)).toContain(ODD_NAME);
    expect((await call('GET /api/analytics?timeZone=Mars/Olympus')).status).toBe(400);
  });
});

describe('a silence', () => {
  it('takes hold at once, and can be ended', async () => {
    const { silence } = (await call('POST /api/silences', { agent: 'W*', duration: '1h' })).json;
    expect(silence.expiresAt - silence.createdAt).toBe(3_600_000);
    expect((await get('/api/silences')).silences).toEqual([silence]);
    await until(async () => (await get(agentPath('Web'))).silenced, 'the silence');
    expect((await get(agentPath('Api'))).silenced).toBe(false);
    expect((await call(`DELETE /api/silences/${silence.id}`)).status).toBe(200);
    await until(async () => !(await get(agentPath('Web'))).silenced, 'the silence to end');
    const { events } = await get('/api/events?type=silence_ended');
    const { incident } = await get(agentPath('Web'));
    // One entry for the silence, and one on the incident that it covered.
    expect(events.map(({ incidentId }) => incidentId).sort()).toEqual([incident.id, undefined]);
  });
});

describe('a relay added through the API', () => {
  it('is watched with its secrets kept, then changed, then left alone once removed', async ({ onTestFinished }) => {
    const added = await startScriptedRelay({ Extra: busy() });
    onTestFinished(() => added.close());
    const settings = {
      id: 'extra',
      type: 'monitoring',
      url: added.url,
      apiKey: 'first-key',
      headers: { 'X-Access': '${SOME_SECRET}' },
    };
    const replies = [await call('POST /api/relays', settings)];
    expect(replies[0].status).toBe(201);
    const { headers } = await until(() => added.requests[0], 'the first poll');
    expect(headers).toMatchObject({ authorization: 'Bearer first-key', 'x-access': settings.headers['X-Access'] });
    expect((await call('POST /api/relays', settings)).status).toBe(409);

    expect((await call('PATCH /api/relays/extra', { url: relay.url })).json.error.message).toContain('new address');
    replies.push(await call('PATCH /api/relays/extra', { name: 'Extra box', apiKey: 'second-key' }));
    await until(() => added.requests.at(-1)?.headers.authorization === 'Bearer second-key', 'the new key');
    for (const path of ['relays', 'relays/extra', 'status', 'events']) replies.push(await call(`GET /api/${path}`));
    const rows = await (await tracker.database()).prepare('SELECT * FROM relays').all();
    expect(rows.results).toHaveLength(1);
    expect(JSON.stringify([replies, rows, tracker.logs])).not.toMatch(/first-key|second-key|file-key|SOME_SECRET/);

    expect((await call('DELETE /api/relays/extra')).status).toBe(200);
    const pollsOfMain = () => relay.requests.filter(({ path }) => path.endsWith('/connections')).length;
    const afterPolls = async (count: number) => {
      const target = pollsOfMain() + count;
      await until(() => pollsOfMain() >= target, 'the other relay to be polled');
      return added.requests.length;
    };
    const settled = await afterPolls(2);
    await tracker.runCron();
    expect(await afterPolls(3)).toBe(settled);
    expect((await get('/api/status')).relays.map(({ id }) => id)).toEqual(['main']);
    const { events } = await get('/api/events?relay=extra');
    expect(events.map(({ type }) => type)).toEqual(
      expect.arrayContaining(['relay_added', 'relay_changed', 'relay_removed']),
    );
  });
});

describe('a bad request', () => {
  it.each([
    ['POST /api/relays', '{"apiKey": "first-key', 400, 'not valid JSON'],
    ['POST /api/relays', [], 400, 'a JSON object'],
    ['POST /api/relays', { id: 'x', apikey: 'k' }, 400, 'did you mean "apiKey"'],
    ['POST /api/relays', { id: 'x', type: 'agent-relay' }, 400, 'url: missing'],
    ['POST /api/relays', { id: 'x', name: 'x'.repeat(70_000) }, 413, '64 KiB'],
    ['POST /api/relays', { id: 'main' }, 409, 'configuration file'],
    ['PATCH /api/relays/main', {}, 409, 'configuration file'],
    ['DELETE /api/relays/main', undefined, 409, 'configuration file'],
    ['POST /api/relays/main/agents/Web/restart', { strategy: 'hard' }, 400, 'strategy'],
    ['POST /api/relays/main/agents/Web/start', { command: 'sh' }, 400, 'command: unknown key'],
    ['POST /api/silences', { duration: 5 }, 400, 'ambiguous'],
    ['POST /api/silences', { duration: '90d' }, 400, 'at most 30d'],
    ['POST /api/silences', { duration: '1h', relay: 'mian' }, 404, 'no relay "mian"'],
    ['GET /api/incidents?limit=0', undefined, 400, 'limit'],
    ['GET /api/incidents?since=yesterday', undefined, 400, 'ISO 8601'],
    ['GET /api/incidents?cursor=abc', undefined, 400, 'cursor'],
    ['GET /api/incidents?sate=open', undefined, 400, 'did you mean "state"'],
    ['GET /api/nothing', undefined, 404, 'no route'],
  ])('%s (%#) is told what is wrong', async (route, body, status, message) => {
    expect(await call(route, body)).toMatchObject({
      status,
      json: { error: { code: expect.any(String), message: expect.stringContaining(message) } },
    });
  });
});
