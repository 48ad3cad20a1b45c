import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { DAY } from '../../src/domain/duration.ts';
import { writeHistory } from '../../src/history/write.ts';
import { action, task } from '../support/history-records.ts';
import { startTestTracker, type TestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

const READ_TOKEN = 'read-token-0123456789abcdef';
let tracker: TestTracker;

const push = async (path, body) =>
  (await tracker.api(`/api/relays/main/${path}`, { method: 'POST', body: JSON.stringify(body) })).text();
const hook = (agent, hook_event_name, more = {}) =>
  push(`hooks/claude?agent=${agent}`, { session_id: agent, hook_event_name, ...more });
const bash = { tool_name: 'Bash', tool_input: { command: 'npm publish' } };

beforeAll(async () => {
  const config = {
    relayServers: [{ id: 'main', type: 'push' }],
    pollInterval: '1s',
    advice: ['Run the linter first.'],
  };
  tracker = await startTestTracker(config, { TRACKER_READ_TOKEN: READ_TOKEN });
  for (const agent of ['Shaky', 'Steady', 'Busy', 'Release']) {
    await hook(agent, 'UserPromptSubmit', { prompt: `Finish the ${agent} part of the checkout` });
    await hook(agent, 'PostToolUse', { ...bash, tool_response: { stdout: 'ok' } });
  }
  for (const agent of ['Shaky', 'Steady'])
    await hook(agent, 'Stop', { last_assistant_message: 'Done. All tests pass.' });
  await hook('Release', 'PermissionRequest', bash);
  const at = Date.now() - DAY;
  await writeHistory(await tracker.database(), [
    ...['a', 'b'].map((id) => action({ id, agent: 'Shaky', at })),
    task(at - 1, at, { agent: 'Steady' }),
  ]);
});

afterAll(() => tracker?.stop());

async function connect(token: string) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', tracker.url), { requestInit }));
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? 'Error: ' : ''}${content[0].text}`;
  };
  return { call, tools: (await client.listTools()).tools.map(({ name }) => name) };
}

it('answers a lead with the read token, and gives it no way to act', async () => {
  const { call, tools } = await connect(READ_TOKEN);
  expect(tools).toEqual(['team_status', 'why_stuck', 'report', 'lessons', 'free_agents']);
  const { agents } = JSON.parse(await call('team_status'));
  expect(agents[0]).toMatchObject({ name: 'Release', condition: 'permission_prompt' });
  expect(await call('why_stuck', { agent: 'release' })).toContain('npm publish');
  expect(await call('why_stuck', { agent: 'Nobody' })).toMatch(/^Error: No agent is called "Nobody"/);
  expect(await call('lessons')).toContain('Run the linter first.');
  expect(await call('report', { period: 'soon' })).toMatch(/^Error: .*expected a duration/);
  expect(await call('report', { relay: 'mian' })).toMatch(/^Error: .*mian/);
  await until(async () => (await call('report', { period: '2d' })).includes('Release'), 'Release in the report');
  expect(JSON.parse(await call('free_agents')).agents).toMatchObject([
    { name: 'Steady' },
    { name: 'Shaky', timesHelped: 2 },
  ]);
  await expect(call('message_teammate', { agent: 'Busy', from: 'Lead', text: 'Hello' })).rejects.toThrow('not found');
});

it('passes on a message with the full token, marked as from an agent, but never to a dialog', async () => {
  const { call, tools } = await connect(tracker.token);
  expect(tools.slice(5)).toEqual(['message_teammate']);
  expect(await call('message_teammate', { agent: 'Release', from: 'Lead', text: '1' })).toMatch(
    /^Error: .*only a person/,
  );
  expect(await call('message_teammate', { agent: 'Busy', from: 'Lead', text: 'Take the tax next.' })).toContain(
    'queued',
  );
  expect(await hook('Busy', 'PostToolUse', { ...bash, tool_response: { stdout: 'done' } })).toMatch(
    /\[Progress Tracker\] From the agent .*Lead.*, not from a person: Take the tax next\./,
  );
});

it('refuses a client with no good token', async () => {
  await expect(connect('wrong')).rejects.toThrow(/401|not accepted|nauthorized/);
});
