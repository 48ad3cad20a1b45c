import { afterAll, beforeAll, expect, it } from 'vitest';
import { expectValidSlackMessage, wordsOf } from '../support/alerts.ts';
import { startServer } from '../support/loopback.ts';
import { signedBySlack, startSlack } from '../support/slack.ts';
import { startTestTracker, type TestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

const SECRET = 'signing-secret';
const ANN = 'ann (slack:U1)';

let tracker: TestTracker;
let slack: Awaited<ReturnType<typeof startSlack>>;
let relay: Awaited<ReturnType<typeof startServer>>;
let responses: Awaited<ReturnType<typeof startServer>>;
let relayIsReady = Promise.resolve();
let requestCount = 0;

/** A monitoring API with two agents, whose log tries to ping the channel. */
async function serveRelay({ method, path }) {
  if (path === '/api/monitoring/connections') {
    const common = { status: 'active', last_message_time: Date.now(), created_at: 1, message_count: 1 };
    return { connections: ['Frontend', 'Backend'].map((name) => ({ id: name, agent_name: name, ...common })) };
  }
  if (path.endsWith('/logs')) return new Response('Editing login.tsx\n<!channel> look at <https://example.com|this>\n');
  if (method !== 'POST' || !/\/(action|message)$/.test(path)) return new Response('Not found', { status: 404 });
  await relayIsReady;
  return { success: true, message: 'ok' };
}

const get = async (path) => (await tracker.api(path)).json();
const sentTo = (agent, route) => relay.requests.filter(({ path }) => path.endsWith(`/${agent}/${route}`));

async function answerAt(url) {
  const { body } = await until(() => responses.requests.find(({ path }) => url.endsWith(path)), 'an answer');
  return JSON.parse(body);
}

function slashCommand(text, user = 'U1') {
  const url = `${responses.url}/${++requestCount}`;
  const form = { command: '/tracker', text, user_id: user, user_name: 'ann', response_url: url };
  return { url, init: signedBySlack(SECRET, form) };
}

/** The answer's words, whichever way it came. */
async function ask(text, user = 'U1') {
  const { url, init } = slashCommand(text, user);
  const first = await (await fetch(`${tracker.url}/slack/commands`, init)).json();
  const answer = first.text === 'Working on it…' ? await answerAt(url) : first;
  expectValidSlackMessage(answer);
  return wordsOf(answer);
}

async function press(card, id, user = 'U1') {
  const url = `${responses.url}/${++requestCount}`;
  const payload = JSON.stringify({
    type: 'block_actions',
    user: { id: user, username: 'ann' },
    container: { message_ts: '1000.1' },
    actions: card.blocks.find(({ type }) => type === 'actions').elements.filter((button) => button.action_id === id),
    response_url: url,
  });
  expect((await fetch(`${tracker.url}/slack/interactions`, signedBySlack(SECRET, { payload }))).status).toBe(200);
  return answerAt(url);
}

beforeAll(async () => {
  [slack, relay, responses] = await Promise.all([startSlack(), startServer(serveRelay), startServer()]);
  const agents = { '*': { task: 'Build the login form' } };
  tracker = await startTestTracker(
    {
      relayServers: [{ id: 'main', type: 'monitoring', url: relay.url, agents }],
      pollInterval: '1s',
      requestTimeout: '1m',
      alerting: slack.settings,
      slackUsers: ['U1'],
    },
    { SLACK_SIGNING_SECRET: SECRET },
  );
  await until(async () => (await get('/api/status')).relays[0].agents.length === 2, 'both agents');
});

afterAll(async () => {
  await tracker?.stop();
  await Promise.all([slack, relay, responses].map((server) => server?.close()));
});

it.each(['commands', 'interactions'])(
  'refuses %s that are unsigned, wrongly signed, old or too large',
  async (route) => {
    const form = { text: 'stop Frontend', user_id: 'U1' };
    const statusOf = async (init) => (await fetch(`${tracker.url}/slack/${route}`, init)).status;
    expect(await statusOf({ method: 'POST', headers: { Authorization: `Bearer ${tracker.token}` } })).toBe(401);
    expect(await statusOf(signedBySlack('wrong', form))).toBe(401);
    expect(await statusOf(signedBySlack(SECRET, form, Date.now() - 301_000))).toBe(401);
    expect(await statusOf(signedBySlack(SECRET, { payload: '{' }))).toBe(400);
    expect(await statusOf(signedBySlack(SECRET, { text: 'x'.repeat(270_000) }))).toBe(413);
  },
);

it('lets anybody look, and only listed users act', async () => {
  expect(await ask('status', 'U2')).toContain('main/Frontend');
  expect(await ask('agent FRONTEND', 'U2')).toContain('<!channel> look at');
  expect(await ask('why frontend', 'U2')).toContain('*Decision:*');
  expect(await ask('stop frontend', 'U2')).toContain('U2, to be added to slackUsers');
  expect(sentTo('Frontend', 'action')).toEqual([]);
});

it('answers before slow work ends, and does nothing for a replay', async () => {
  const ready = Promise.withResolvers();
  relayIsReady = ready.promise;
  const { url, init } = slashCommand('remind backend Run the tests');
  const send = async () => (await fetch(`${tracker.url}/slack/commands`, init)).text();
  expect(await send()).toContain('Working on it');
  await until(() => sentTo('Backend', 'message').length > 0, 'the reminder');
  await send();
  await until(() => tracker.logs.some(({ event }) => event === 'slack_replay'), 'the replay to be noticed');
  ready.resolve();
  expect((await answerAt(url)).text).toBe('Sent your message to Backend on main.');
  expect(sentTo('Backend', 'message')).toMatchObject([{ body: expect.stringContaining('Run the tests') }]);
});

it('takes an incident from alert to resolution in one message', async () => {
  expect(await ask('escalate frontend It looks lost')).toBe('Escalated Frontend on main.');
  const card = await until(() => slack.calls[0], 'the alert');
  expect(wordsOf(card)).toMatch(/It looks lost[\s\S]*<!channel> look at/);
  const [{ id }] = (await get('/api/status')).relays[0].incidents;
  const edited = (words) => until(() => slack.calls.find((call) => call.ts && wordsOf(call).includes(words)), words);

  expect(await press(card, 'restart', 'U2')).toMatchObject({
    response_type: 'ephemeral',
    text: expect.stringContaining('slackUsers'),
  });
  await press(card, 'acknowledge');
  await edited(`*Acknowledged* by ${ANN}`);
  expect(await press(card, 'remind')).toMatchObject({
    response_type: 'in_channel',
    thread_ts: '1000.1',
    replace_original: false,
  });
  expect(sentTo('Frontend', 'message')).toHaveLength(1);

  const silence = (await press(card, 'snooze')).text.split(' ').at(-1);
  expect(await ask('silence')).toContain(`Frontend on main when manual`);
  expect(await ask(`unsilence ${silence}`)).toContain('Ended');

  await tracker.api(`/api/incidents/${id}/close`, { method: 'POST' });
  expect((await edited('*Resolved*')).blocks.map(({ type }) => type)).not.toContain('actions');
  expect((await press(card, 'restart')).text).toContain('no longer open');
  expect(sentTo('Frontend', 'action')).toEqual([]);
  await until(async () => (await ask('history frontend')).includes('manual · closed'), 'the incident in history');

  for (const call of slack.calls) expectValidSlackMessage(call);
  expect(slack.calls.filter((call) => !call.ts && !call.thread_ts)).toEqual([card]);
  const { actions, events } = await get(`/api/incidents/${id}`);
  expect(actions).toContainEqual(expect.objectContaining({ type: 'escalate', by: ANN }));
  expect(events).toContainEqual(expect.objectContaining({ type: 'acknowledge', by: ANN }));
});

it('stops, starts and restarts an agent', async () => {
  expect(await ask('stop backend')).toBe('Stopped Backend on main.');
  expect(await ask('start backend')).toBe('Started Backend on main.');
  expect(await ask('restart backend fresh')).toBe('Restarted Backend on main.');
  expect(sentTo('Backend', 'action').map(({ body }) => JSON.parse(body).action)).toEqual(['stop', 'start', 'restart']);
});
