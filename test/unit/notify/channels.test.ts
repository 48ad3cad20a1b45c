import { createHmac } from 'node:crypto';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { configSchema } from '../../../src/config/schema.ts';
import { retryAfterMs } from '../../../src/fetching.ts';
import { checkChannel, createNotifiers, enabledChannels } from '../../../src/notify/index.ts';
import { anAlert, expectValidSlackMessage, T0, wordsOf } from '../../support/alerts.ts';
import { startServer } from '../../support/loopback.ts';
import { startSlack } from '../../support/slack.ts';

const link = 'https://tracker.test/relays/main/agents/Frontend';
const EVENTS = ['trigger', 'update', 'repeat', 'acknowledge', 'resolve'];

async function running(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

function channel(alerting, bindings = {}) {
  const config = configSchema.parse({ alerting });
  const [notifier] = createNotifiers(config, bindings);
  return {
    send: (alert = anAlert(), ref = undefined) => notifier.send(alert, { fetch, link, ref }),
    check: () => checkChannel(enabledChannels(config)[0], fetch, bindings),
  };
}

const bodies = (server) => server.requests.map(({ body }) => JSON.parse(body));

describe.each([
  ['webhook', (url) => ({ webhookUrl: `${url}/hook/s3cret` })],
  ['Slack webhook', (url) => ({ channel: 'slack', webhookUrl: `${url}/services/s3cret` })],
  ['Slack API', (url) => ({ slackToken: 's3cret', slackChannel: 'C1', slackApiUrl: url })],
  ['PagerDuty', (url) => ({ pagerdutyRoutingKey: 's3cret', pagerdutyApiUrl: url })],
])('failures of the %s', (_, settings) => {
  it.each([
    [302, true, undefined],
    [400, true, undefined],
    [404, true, undefined],
    [429, false, 30_000],
    [503, false, 30_000],
  ])('tries once on %i, and keeps secrets out of the error', async (status, permanent, wait) => {
    const server = await running(
      startServer(({ url, headers, body }) => {
        const echo = `${url} ${headers.authorization} ${body}`;
        return new Response(echo, { status, headers: { 'Retry-After': '30', Location: '/elsewhere' } });
      }),
    );
    const error = await channel(settings(server.url))
      .send()
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'DeliveryError', permanent, retryAfterMs: wait });
    expect(error.message).toContain(String(status));
    expect(error.message).not.toContain('s3cret');
    expect(server.requests).toHaveLength(1);
  });

  it('takes a dropped connection as temporary', async () => {
    const server = await running(startServer((_request, response) => void response.destroy()));
    await expect(channel(settings(server.url)).send()).rejects.toMatchObject({ permanent: false });
  });

  it('gives up on a receiver that never answers', async () => {
    const arrived = Promise.withResolvers();
    const server = await running(startServer(() => new Promise(() => arrived.resolve())));
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const failure = channel(settings(server.url))
      .send()
      .catch((thrown) => thrown);
    await arrived.promise;
    await vi.advanceTimersByTimeAsync(10_000);
    expect(await failure).toMatchObject({ permanent: false, message: expect.stringContaining('did not answer') });
  });
});

it.each([
  ['1.5', 1500],
  [new Date(T0 + 5000).toUTCString(), 5000],
  ['-1', undefined],
  ['soon', undefined],
])('reads Retry-After: %s', (header, ms) => {
  expect(retryAfterMs(header, T0)).toBe(ms);
});

it('tells the whole story on every channel', async () => {
  const [server, slack] = [await running(startServer()), await running(startSlack())];
  const send = vi.fn(async () => ({ messageId: '1' }));
  for (const settings of [
    { webhookUrl: server.url },
    { channel: 'slack', webhookUrl: server.url },
    { pagerdutyRoutingKey: 'key', pagerdutyApiUrl: server.url },
    { emailFrom: 'tracker@example.com', emailTo: 'ops@example.com' },
    slack.settings,
  ]) {
    await channel(settings, { EMAIL: { send } }).send(anAlert({}, { evidence: ['May I drop the table?'] }));
  }
  const [webhook, card, page] = bodies(server);
  const texts = [
    webhook.text,
    wordsOf(card),
    page.payload.custom_details.details,
    send.mock.lastCall[0].text,
    wordsOf(slack.calls[0]),
  ];
  const parts =
    'Build box|Frontend|login form|idle for 10m|login.tsx|tests next|drop the table|2 failed|Reminded|Read its screen';
  for (const text of texts) for (const part of [...parts.split('|'), link]) expect(text).toContain(part);
});

describe('the webhook', () => {
  it('sends three events under one key, each signed', async () => {
    const server = await running(startServer());
    const webhook = channel(
      { webhookUrl: server.url, webhookSecret: 'shh', headers: { Authorization: 'Bearer t' } },
      { TRACKER_TOKEN: 'not used' },
    );
    for (const event of EVENTS) await webhook.send(anAlert({ event, id: event }));
    expect(bodies(server).map(({ event }) => event)).toEqual([
      'trigger',
      'trigger',
      'trigger',
      'acknowledge',
      'resolve',
    ]);
    expect(bodies(server)).toMatchObject(
      EVENTS.map((kind) => ({ kind, id: kind, key: 'main~1', relay: 'main', agents: ['Frontend'], condition: 'idle' })),
    );
    for (const { headers, body } of server.requests) {
      const digest = createHmac('sha256', 'shh').update(`${headers['x-tracker-timestamp']}.${body}`).digest('hex');
      expect(headers).toMatchObject({ 'x-tracker-signature': `sha256=${digest}`, authorization: 'Bearer t' });
    }
  });

  it('stops reading a reply that never ends', async () => {
    const server = await running(startServer((_request, response) => void response.write('x'.repeat(300_000))));
    expect(await channel({ webhookUrl: server.url }).send()).toEqual({});
  });

  it('is checked with a resolve for no incident', async () => {
    const server = await running(startServer());
    expect(await channel({ webhookUrl: server.url }).check()).toMatchObject({ ok: true });
    expect(bodies(server)).toMatchObject([{ event: 'resolve', kind: 'check', key: 'progress-tracker-check' }]);
  });
});

it('speaks PagerDuty Events v2 within its limits, and checks without paging', async () => {
  const server = await running(startServer(() => Response.json({ status: 'success' }, { status: 202 })));
  const pagerduty = channel({ pagerdutyRoutingKey: 'key', pagerdutyApiUrl: `${server.url}/v2/enqueue` });
  await pagerduty.send(anAlert({ title: 'x'.repeat(5000), logLines: ['語'.repeat(500_000)] }));
  await pagerduty.send(anAlert({ event: 'acknowledge' }));
  await pagerduty.check();
  const [trigger, ...rest] = bodies(server);
  expect(server.requests[0].path).toBe('/v2/enqueue');
  expect(trigger).toMatchObject({
    event_action: 'trigger',
    dedup_key: 'main~1',
    payload: { source: 'main', severity: 'warning' },
  });
  expect(trigger.payload.summary).toHaveLength(1024);
  expect(Buffer.byteLength(server.requests[0].body)).toBeLessThan(512_000);
  expect(rest).toEqual([
    { routing_key: 'key', event_action: 'acknowledge', dedup_key: 'main~1' },
    { routing_key: 'key', event_action: 'resolve', dedup_key: 'progress-tracker-check' },
  ]);
});

describe('PagerDuty', () => {
  async function play(...events) {
    const server = await running(startServer());
    const config = configSchema.parse({ alerting: { pagerdutyRoutingKey: 'key', pagerdutyApiUrl: server.url } });
    const [pagerduty] = createNotifiers(config, {});
    let ref: string | undefined;
    for (const [event, severity] of events) {
      const alert = anAlert({ event }, { severity });
      if (!pagerduty.ignores(alert, ref)) ({ ref } = await pagerduty.send(alert, { fetch, ref }));
    }
    return bodies(server).map((body) => `${body.event_action} ${body.dedup_key}`);
  }

  it.each(['warning', 'critical'])('is sent no repeat, which would reopen a %s alert', async (severity) => {
    const events = ['trigger', 'repeat', 'repeat', 'resolve'].map((event) => [event, severity]);
    expect(await play(...events)).toEqual(['trigger main~1', 'resolve main~1']);
  });

  it.each(['update', 'repeat'])('pages afresh, once, when an %s brings a rise to critical', async (event) => {
    const later = [event, 'repeat', 'acknowledge', 'resolve'].map((each) => [each, 'critical']);
    expect(await play(['trigger', 'warning'], ['acknowledge', 'warning'], ...later)).toEqual([
      ...['trigger main~1', 'acknowledge main~1'],
      ...['trigger main~1:critical', 'resolve main~1'],
      ...['acknowledge main~1:critical', 'resolve main~1:critical'],
    ]);
  });
});

describe('email', () => {
  const settings = { emailFrom: 'tracker@example.com', emailTo: 'ops@example.com' };

  it('is plain text, with a subject of one line and output set apart', async () => {
    const send = vi.fn(async () => ({ messageId: '1' }));
    await channel(settings, { EMAIL: { send } }).send(
      anAlert({ title: 'A\r\nBcc: x', logLines: ['<b>\nNext steps:'] }),
    );
    const [message] = send.mock.lastCall;
    expect(message).toMatchObject({ to: ['ops@example.com'], subject: '[warning] A Bcc: x (Build box)' });
    expect(message.text).toContain('  | <b>\n  | Next steps:');
    expect(message.html).toBeUndefined();
  });

  it.each([
    [{ code: 'E_SENDER_NOT_VERIFIED' }, true],
    [{ message: 'email to ops@example.com not allowed' }, true],
    [{ code: 'E_RATE_LIMIT_EXCEEDED' }, false],
    [{ message: 'internal error' }, false],
  ])('takes %j as permanent: %s', async (fields, permanent) => {
    const send = () => Promise.reject(Object.assign(new Error('no'), fields));
    await expect(channel(settings, { EMAIL: { send } }).send()).rejects.toMatchObject({ permanent });
  });

  it('names a missing binding', async () => {
    await expect(channel(settings).send()).rejects.toMatchObject({
      permanent: true,
      message: expect.stringContaining('EMAIL'),
    });
  });
});

describe("Slack's Web API", () => {
  const outline = (slack) =>
    slack.calls.map((call) => [call.method, call.ts ?? call.thread_ts, call.reply_broadcast].join(' ').trim());

  it('posts one message, then edits it and replies in its thread', async () => {
    const slack = await running(startSlack());
    let ref: string | undefined;
    for (const event of ['trigger', 'repeat', 'resolve'])
      ({ ref } = await channel(slack.settings).send(anAlert({ event }), ref));
    expect(outline(slack)).toEqual([
      'chat.postMessage',
      'chat.update 1000.1',
      'chat.postMessage 1000.1 true',
      'chat.update 1000.1',
      'chat.postMessage 1000.1',
    ]);
    expect(slack.calls.map((call) => call.channel)).toEqual(['#agents', 'C1', 'C1', 'C1', 'C1']);
    expect(slack.requests[0].headers.authorization).toBe('Bearer xoxb-test');
    for (const call of slack.calls) expectValidSlackMessage(call);
  });

  it.each([
    ['message_not_found', 'chat.postMessage', 'C1 1000.2'],
    ['edit_window_closed', 'chat.postMessage 9.9', 'C1 9.9'],
  ])('still tells the news after %s', async (code, second, ref) => {
    const slack = await running(startSlack(({ method }) => (method === 'chat.update' ? code : undefined)));
    expect(await channel(slack.settings).send(anAlert({ event: 'update' }), 'C1 9.9')).toEqual({ ref });
    expect(outline(slack)).toEqual(['chat.update 9.9', second]);
  });

  it.each(['restricted_action_thread_locked', 'cannot_reply_to_message'])(
    'resolves in the channel after %s',
    async (code) => {
      const slack = await running(startSlack((call) => (call.thread_ts ? code : undefined)));
      await channel(slack.settings).send(anAlert({ event: 'resolve' }), 'C1 9.9');
      expect(outline(slack)).toEqual(['chat.update 9.9', 'chat.postMessage 9.9', 'chat.postMessage']);
    },
  );

  it('never puts another dialog behind buttons that a person may be reading', async () => {
    const slack = await running(startSlack());
    const asking = (id) => anAlert({ event: 'update', pending: { id, kind: 'permission', text: id, choices: [] } });
    const { ref } = await channel(slack.settings).send(asking('first'));
    await channel(slack.settings).send(asking('second'), ref);
    expect(outline(slack)).toEqual(['chat.postMessage', 'chat.update 1000.1', 'chat.postMessage']);
    expect(wordsOf(slack.calls[1])).toBe('See the newer message.');
  });

  it('falls back to text when Slack refuses the blocks', async () => {
    const slack = await running(startSlack(({ blocks }) => (blocks ? 'invalid_blocks' : undefined)));
    expect(await channel(slack.settings).send()).toEqual({ ref: 'C1 1000.2' });
    expect(slack.calls[1].text).toContain('Frontend has been idle');
    expect(slack.calls[1].text).toContain(link);
  });

  it.each([
    ['invalid_auth', true, 'slackToken'],
    ['not_in_channel', true, 'invite the app'],
    ['restricted_action_thread_only_channel', true, 'workspace admin'],
    ['ekm_access_denied', true, 'workspace admin'],
    ['team_access_not_granted', true, 'workspace admin'],
    ['internal_error', false, 'internal_error'],
    [new Response('<html>Proxy</html>'), false, 'Proxy'],
    [new Response('null'), false, 'Slack answered'],
  ])('sorts out the answer %s', async (answer, permanent, words) => {
    const slack = await running(startSlack(() => answer));
    await expect(channel(slack.settings).send()).rejects.toMatchObject({
      permanent,
      message: expect.stringContaining(words),
    });
  });

  it.each([
    [undefined, true],
    ['channel_not_found', false],
  ])('is checked without posting (%s)', async (code, ok) => {
    const slack = await running(startSlack(({ method }) => (method === 'auth.test' ? undefined : code)));
    expect(await channel(slack.settings).check()).toMatchObject({ ok });
    expect(slack.calls).toMatchObject([{ method: 'auth.test' }, { text: '', blocks: undefined }]);
  });
});

describe("Slack's incoming webhook", () => {
  it('posts a card for news, and for the rest a note that stands alone', async () => {
    const server = await running(startServer(() => new Response('ok')));
    const slack = channel({ channel: 'slack', webhookUrl: server.url });
    const { ref } = await slack.send();
    await slack.send(anAlert({ event: 'update', news: 'Restarted.' }), ref);
    await slack.send(anAlert({ event: 'repeat', news: 'Still open.' }), ref);
    const [card, news, note] = bodies(server);
    expect([card.blocks[0].type, news.blocks[0].type]).toEqual(['header', 'header']);
    expect(card.blocks.map(({ type }) => type)).not.toContain('actions');
    expect(note.text).toBe(`🟠 Frontend has been idle for 10m (Build box)\nStill open.\n<${link}|Open the dashboard>`);
  });

  it.each([
    [400, 'no_text', true],
    [404, 'no_service', false],
  ])('is checked with an empty message (%i %s)', async (status, text, ok) => {
    const server = await running(startServer(() => new Response(text, { status })));
    expect(await channel({ channel: 'slack', webhookUrl: server.url }).check()).toMatchObject({ ok });
    expect(bodies(server)).toEqual([{}]);
  });
});
