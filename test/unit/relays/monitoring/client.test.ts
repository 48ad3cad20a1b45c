import fc from 'fast-check';
import { afterEach, describe, expect, it } from 'vitest';
import { relaySchema } from '../../../../src/config/schema.ts';
import { RelayError } from '../../../../src/relays/client.ts';
import { createMonitoringClient } from '../../../../src/relays/monitoring/index.ts';
import { startServer } from '../../../support/loopback.ts';

const servers = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

const missing = () => new Response('<!DOCTYPE html><pre>Cannot GET</pre>', { status: 404 });
const connection = (name, more = {}) => ({
  id: `c-${name}`,
  agent_name: name,
  status: 'active',
  created_at: 5,
  ...more,
});
const older = ({ id, ...rest }) => ({ agent_id: id, ...rest });

/** A monitoring server in one spelling. `override` may answer first. */
async function serve(spelling, connections, { override = () => undefined, agents = {} } = {}) {
  const server = await startServer((request) => {
    const base = server.spelling === 'older' ? '/api' : '/api/monitoring';
    const route = request.path.startsWith(`${base}/`) ? request.path.slice(base.length) : '';
    const answer = override(request);
    if (answer) return answer;
    if (route === '/connections') return server.spelling === 'older' ? connections.map(older) : { connections };
    const [, id] = /^\/connections\/(.+)\/logs$/.exec(route) ?? [];
    if (id) return new Response(`first\r\nlast of ${decodeURIComponent(id)}\n`);
    return route.startsWith('/agents/') ? { success: true, message: 'Done' } : missing();
  });
  server.spelling = spelling;
  servers.push(server);
  const relay = relaySchema.parse({
    id: 'main',
    url: server.url,
    apiKey: 'relay-key',
    headers: { 'X-A': 'b' },
    agents,
  });
  const client = (cursor) => createMonitoringClient(relay, { fetch, timeoutMs: 20_000, cursor });
  const poll = (request = {}) => client(request.cursor).poll({ priority: [], budget: 40, now: 1000, ...request });
  const posts = () =>
    server.requests.filter((each) => each.method === 'POST').map((each) => [each.path, JSON.parse(each.body)]);
  return { server, client, poll, posts };
}

describe.each(['current', 'older'])('a monitoring server in the %s spelling', (spelling) => {
  it('is read with its key and headers, and the spelling is remembered', async () => {
    const { server, poll } = await serve(spelling, [connection('a/b c')]);
    const { agents, cursor } = await poll();
    expect(agents).toMatchObject([{ name: 'a/b c', process: 'running', logTail: ['first', 'last of c-a/b c'] }]);
    server.requests.length = 0;
    await poll({ cursor });
    expect(server.requests).toHaveLength(2);
    expect(server.requests[1].headers).toMatchObject({ authorization: 'Bearer relay-key', 'x-a': 'b' });
  });

  it('is followed when it changes its spelling', async () => {
    const { server, poll } = await serve(spelling, [connection('A')]);
    const { cursor } = await poll();
    server.spelling = spelling === 'older' ? 'current' : 'older';
    expect((await poll({ cursor })).agents[0].logTail).toHaveLength(2);
  });

  it('spends its budget on new agents, then the most suspect', async () => {
    const { server, poll } = await serve(spelling, [
      connection('Closed', { status: 'closing' }),
      ...['Calm', 'Suspect', 'New'].map((name) => connection(name)),
    ]);
    const { cursor } = await poll();
    server.requests.length = 0;
    const { agents } = await poll({ cursor, budget: 3, priority: ['Suspect', 'Calm'] });
    expect(agents.filter((agent) => agent.unread).map((agent) => agent.name)).toEqual(['Calm']);
    expect(server.requests).toHaveLength(3);
  });

  it('leaves an agent unread when its log fails', async () => {
    const override = ({ path }) => path.includes('c-A/') && new Response('boom', { status: 500 });
    const { poll } = await serve(spelling, [connection('A'), connection('B')], { override });
    const [a, b] = (await poll()).agents;
    expect([a.unread, a.logTail, b.unread]).toEqual([true, undefined, undefined]);
  });

  it('gives the same observations when its clock is hours off', async () => {
    const connections = [connection('A', { last_message_time: 1000 })];
    const { poll } = await serve(spelling, connections);
    const before = await poll();
    connections[0].last_message_time += 7 * 3_600_000;
    expect(await poll()).toEqual(before);
  });

  it.each([missing, () => Response.json({ error: 'Not found' }, { status: 404 })])(
    'says that the message route is lacking',
    async (reply) => {
      const override = ({ path }) => path.endsWith('/message') && reply();
      const { client } = await serve(spelling, [connection('A')], { override });
      await expect(client().message('A', 'hello')).rejects.toMatchObject({ fault: 'unsupported' });
    },
  );

  it('takes a failed stop for harmless only when the agent is gone', async () => {
    const override = ({ method }) => method === 'POST' && { success: false, message: 'No can do' };
    const { client } = await serve(spelling, [connection('A')], { override });
    await client().stop('Gone');
    await expect(client().stop('A')).rejects.toThrow('No can do');
  });
});

it('acts in each spelling, and says whether the handoff went along', async () => {
  const agents = { A: { spawn: { cli: 'claude', args: ['-x'], task: 'Fix it' } } };
  const current = await serve('current', [], { agents });
  expect(await current.client().restart('A', { message: 'Handoff' })).toEqual({ messageCarried: true });
  await current.client().start('A', {});
  expect(current.posts()).toEqual([
    ['/api/monitoring/agents/A/action', { action: 'restart', task: 'Handoff' }],
    ['/api/monitoring/agents/A/action', { action: 'start', command: 'claude', args: ['-x'], task: 'Fix it' }],
  ]);

  const old = await serve('older', [], { agents });
  expect(await old.client().restart('A', { message: 'Handoff' })).toEqual({ messageCarried: false });
  await old.client().start('A', {});
  await old.client().stop('A');
  expect(old.posts()).toEqual([
    ['/api/agents/A/restart', {}],
    ['/api/agents/A/start', { command: 'claude', args: ['-x'] }],
    ['/api/agents/A/stop', {}],
  ]);
  await expect(old.client().type('A', 'text')).rejects.toMatchObject({ fault: 'unsupported' });
});

it('takes the open connection for an agent that is listed twice', async () => {
  const listed = [connection('A', { id: 'new' }), connection('A', { id: 'old', status: 'closing' })];
  const { poll } = await serve('current', [...listed, connection('B', { status: 'closing' })]);
  expect((await poll()).agents).toMatchObject([
    { name: 'A', process: 'running', runId: 'new@5' },
    { name: 'B', process: 'exited' },
  ]);
});

it('tells of an exit once, and again only while the agent is watched', async () => {
  const listed = [connection('Old', { status: 'closing' }), connection('Watched', { status: 'closing' })];
  const { poll } = await serve('current', listed);
  let cursor: unknown;
  const names = async () => {
    const reply = await poll({ cursor, priority: ['Watched'] });
    cursor = reply.cursor;
    return reply.agents.map((agent) => agent.name).sort();
  };
  expect([await names(), await names(), await names()]).toEqual([['Old', 'Watched'], ['Watched'], ['Watched']]);
  listed[0].created_at++;
  expect(await names()).toEqual(['Old', 'Watched']);
});

it.each([
  ['refused_key', () => new Response('no', { status: 401 })],
  ['bad_reply', () => new Response('<html><title>Bad gateway</title>', { status: 502 })],
  ['bad_reply', () => ({ connections: [{ status: 'active' }] })],
  ['rejected', () => ({ success: false, connections: [] })],
  ['unsupported', missing],
])('reports %s, never an empty fleet', async (fault, override) => {
  const { poll } = await serve('current', [], { override });
  await expect(poll()).rejects.toMatchObject({ fault });
});

it('throws nothing but a RelayError, whatever the server and the cursor hold', async () => {
  const relay = relaySchema.parse({ id: 'main', url: 'http://relay.test' });
  const entry = fc.dictionary(fc.constantFrom('id', 'agent_id', 'agent_name', 'status', 'created_at'), fc.jsonValue());
  const bodies = fc.oneof(fc.jsonValue(), fc.array(entry));
  const property = fc.asyncProperty(bodies, fc.jsonValue(), async (body, cursor) => {
    const client = createMonitoringClient(relay, { fetch: async () => Response.json(body), timeoutMs: 20_000, cursor });
    await client.poll({ cursor, priority: [], budget: 9, now: 0 }).catch((error) => {
      expect(error).toBeInstanceOf(RelayError);
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
