import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { relaySchema } from '../../../src/config/schema.ts';
import { observationSchema } from '../../../src/domain/observation.ts';
import { type PollRequest, RelayError } from '../../../src/relays/client.ts';
import { createRelayClient } from '../../../src/relays/index.ts';

type Route = (url: URL) => Response;

function recorded(name: string): Route {
  const { status, body } = JSON.parse(
    readFileSync(`${import.meta.dirname}/../../fixtures/broker/${name}.json`, 'utf8'),
  );
  return () => Response.json(body, { status });
}
const SCREEN = recorded('12.4.1-local.snapshot-ansi');
const listOf =
  (...names: string[]): Route =>
  () =>
    Response.json({ agents: names.map((name) => ({ name, workerPid: 7 })) });
const ring =
  (...events: object[]): Route =>
  (url) =>
    Response.json({
      events: events.map((event, at) => ({ ...event, seq: at + 1 })).slice(Number(url.searchParams.get('sinceSeq'))),
    });
const failing = (status: number) => () => new Response('', { status });

/** A relay that answers by the last segment of the path. `routes` may be changed between polls. */
function relayWith(routes: Record<string, Route>, settings: object = { type: 'agent-relay' }) {
  const relay = relaySchema.parse({ id: 'main', url: 'http://relay.test', ...settings });
  const paths: string[] = [];
  const bodies: unknown[] = [];
  const fetcher = async (address: string, init?: RequestInit) => {
    if (typeof init?.body === 'string') bodies.push(JSON.parse(init.body));
    const url = new URL(address);
    paths.push(url.pathname);
    return ({ replay: ring(), snapshot: SCREEN, ...routes }[url.pathname.split('/').at(-1) ?? ''] ?? failing(404))(url);
  };
  let cursor: unknown;
  const client = () => createRelayClient(relay, { fetch: fetcher, timeoutMs: 30_000, cursor });
  async function poll(request: Partial<PollRequest> = {}) {
    const result = await client().poll({ cursor, priority: [], budget: 45, now: 5, ...request });
    cursor = JSON.parse(JSON.stringify(result.cursor ?? null));
    return { ...result, states: Object.fromEntries(result.agents.map((agent) => [agent.name, agent.process])) };
  }
  return { routes, paths, bodies, client, poll };
}

describe('polling a broker', () => {
  it('reads recorded replies', async () => {
    const { agents } = await relayWith({ spawned: recorded('12.4.1-local.list-context-low') }).poll();
    expect(agents.flatMap((agent) => agent.contextPercentLeft ?? [])).toEqual([7]);
    expect(agents[0]?.screen).toMatchObject({ lines: expect.arrayContaining(['Thinking... (15s)']), dim: undefined });
  });

  it('finds the dead among those that 9.1.6 still lists, and reads them first', async () => {
    const dead = recorded('9.1.6.error-snapshot-dead');
    const routes = { spawned: recorded('9.1.6.list-after-exits'), replay: recorded('9.1.6.replay'), snapshot: dead };
    const { states } = await relayWith(routes).poll({ budget: 6 });
    expect(states).toMatchObject({ Crash: 'exited', Killed: 'exited', Quit: 'released', Spin: 'running' });
  });

  it('spends its budget on new agents, then in the order given', async () => {
    const relay = relayWith({ spawned: listOf('A', 'B', 'C', 'New') });
    const { agents } = await relay.poll({ priority: ['C', 'A', 'B'], budget: 4 });
    expect(relay.paths.slice(2)).toEqual(['/api/spawned/New/snapshot', '/api/spawned/C/snapshot']);
    expect(agents.filter((agent) => agent.unread).map((agent) => agent.name)).toEqual(['A', 'B']);
  });

  it('leaves an agent unread when its screen fails, and fails when all do', async () => {
    const snapshot: Route = (url) => (url.pathname.includes('/A/') ? failing(500)() : SCREEN(url));
    const relay = relayWith({ spawned: listOf('A', 'B'), snapshot });
    expect((await relay.poll()).agents.map((agent) => agent.unread)).toEqual([true, undefined]);
    relay.routes.snapshot = failing(403);
    await expect(relay.poll()).rejects.toMatchObject({ fault: 'refused_key' });
  });

  it('does not take a terminal too small to show a dialog for an empty screen', async () => {
    const snapshot = () => Response.json({ cols: 1, rows: 1, format: 'plain', screen: '\n' });
    const relay = relayWith({ spawned: listOf('A', 'B'), snapshot });
    await expect(relay.poll()).rejects.toThrow('1 by 1, too small to read');
    await expect(relay.client().look('A')).rejects.toThrow('too small to read');
  });

  it('messages an agent with no terminal, and never asks for its screen', async () => {
    const relay = relayWith({ spawned: () => Response.json({ agents: [{ name: 'H', runtime: 'headless' }] }) });
    expect((await relay.poll()).agents).toMatchObject([{ unread: true, can: { type: false, message: true } }]);
    expect(relay.paths).toHaveLength(2);
  });

  it('trusts a live screen over a late word of an exit', async () => {
    const replay = ring({ kind: 'agent_spawned', name: 'A' }, { kind: 'agent_exited', name: 'A' });
    expect((await relayWith({ spawned: listOf('A'), replay }).poll()).states).toEqual({ A: 'running' });
  });

  it('does not guess between a crash and a release when the events cannot be read', async () => {
    await expect(relayWith({ spawned: listOf(), replay: failing(500) }).poll()).rejects.toThrow('/api/events/replay');
  });

  it('gives each message once, and of old ones only the last', async () => {
    const message = (body: string) => ({ kind: 'relay_inbound', event_id: body, from: 'A', target: '__proto__', body });
    const old = [message('one'), message('two')];
    const relay = relayWith({ spawned: listOf('A', '__proto__'), replay: ring(...old) });
    const texts = async () => (await relay.poll()).agents.map((agent) => agent.messages?.map(({ text }) => text));
    expect(await texts()).toEqual([undefined, ['two']]);
    relay.routes.replay = ring(...old, message('three'), message('three'));
    expect(await texts()).toEqual([['three'], ['three']]);
    expect(await texts()).toEqual([undefined, undefined]);
  });

  it('notices a restarted broker whose numbers have already passed the cursor', async () => {
    const idle = (name: string) => ({ kind: 'agent_idle', name });
    const relay = relayWith({ spawned: listOf(), replay: ring(idle('A'), idle('A')) });
    await relay.poll();
    relay.routes.replay = ring({ kind: 'agent_released', name: 'B' }, idle('C'), idle('C'));
    expect((await relay.poll()).states).toEqual({ B: 'released' });
  });

  it("passes on the broker's reason for refusing a start", async () => {
    const routes = {
      spawned: listOf(),
      Alice: () => Response.json({}),
      spawn: recorded('12.4.1-local.error-spawn-duplicate'),
    };
    const relay = relayWith(routes, { type: 'agent-relay', agents: { 'A*': { spawn: { cli: 'node' } } } });
    await expect(relay.client().start('Alice', {})).rejects.toThrow("agent 'Alice' already exists");
    await expect(relay.client().start('Bob', {})).rejects.toMatchObject({ fault: 'unsupported' });
  });

  it('gives sound observations or a RelayError, whatever comes back', async () => {
    const keys = ['name', 'kind', 'seq', 'target', 'body', 'runtime', 'generation', 'context_budget_pct'];
    const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('A', 'agent_exit', 'relay_inbound', 1));
    const item = fc.record(Object.fromEntries(keys.map((key) => [key, value])), { requiredKeys: [] });
    const items = fc.array(
      item.map((fields) => ({ name: 'A', seq: 1, ...fields })),
      { maxLength: 3 },
    );
    const screen = fc.record({
      format: fc.constant('ansi'),
      rows: fc.nat(30),
      cols: fc.nat(90),
      screen: fc.oneof(fc.base64String(), fc.string()),
    });
    await fc.assert(
      fc.asyncProperty(items, items, screen, fc.jsonValue(), async (agents, events, snapshot, cursor) => {
        const relay = relayWith({
          spawned: () => Response.json({ agents }),
          replay: () => Response.json({ events }),
          snapshot: () => Response.json(snapshot),
        });
        await relay.poll({ cursor }).then(
          (poll) => observationSchema.array().parse(poll.agents),
          (error) => expect(error).toBeInstanceOf(RelayError),
        );
      }),
      { seed: 1, numRuns: 150 },
    );
  });
});

describe('a relay whose type is not given', () => {
  const connections = () => Response.json({ connections: [] });

  it('is found once, and again when another kind takes its place', async () => {
    const relay = relayWith({ connections }, {});
    expect((await relay.poll()).type).toBe('monitoring');
    await relay.poll();
    expect(relay.paths.filter((path) => path === '/api/spawned')).toHaveLength(1);
    Object.assign(relay.routes, { connections: failing(404), spawned: listOf('A') });
    expect(await relay.poll()).toMatchObject({ type: 'agent-relay', states: { A: 'running' } });
  });

  it('is found for an action that comes before any poll', async () => {
    const seen = await relayWith({ spawned: listOf('A') }, {})
      .client()
      .look('A');
    expect(seen).toMatchObject({ process: 'running', runId: '7', personAttached: false });
  });

  it.each([
    ['codex', '\x1b[200~yes[201~\x1b[201~'],
    ['bash', 'yes\x1b[201~'],
  ])('types into %s as that program needs', async (cli, data) => {
    const relay = relayWith(
      { spawned: () => Response.json({ agents: [{ name: 'A', cli }] }), A: () => Response.json({}) },
      {},
    );
    const client = relay.client();
    await client.look('A');
    await client.type('A', 'yes\x1b[201~');
    expect(relay.bodies).toEqual([{ data }]);
  });

  it.each([
    ['a refused key', recorded('12.4.1-local.error-401'), 'refused the key'],
    ['a broken broker', () => Response.json({ success: false, agents: [] }), 'reported a failure'],
    ['some other server', failing(404), 'neither an Agent Relay broker nor the monitoring API'],
  ])('is never an empty fleet behind %s', async (_, spawned, words) => {
    await expect(relayWith({ spawned }, {}).poll()).rejects.toThrow(words);
  });
});
