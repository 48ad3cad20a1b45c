import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratchFolder } from '../support/program.ts';
import { PUSH_TOKEN, pollHost, startScene, VARIABLES } from '../support/stored-scene.ts';
import { startTestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

const FIXTURES = join(import.meta.dirname, '../fixtures/stored');

describe.each(readdirSync(FIXTURES))('what format %s stored', (name) => {
  const recorded = JSON.parse(readFileSync(join(FIXTURES, name, 'recorded.json'), 'utf8'));

  it('opens whole, and the tracker carries on where it left off', async () => {
    const { config, relay, webhook, close } = await startScene(200);
    const tracker = await startTestTracker(config, VARIABLES, join(FIXTURES, name, 'tracker'));
    onTestFinished(async () => void (await Promise.all([tracker.stop(), close()])));
    const get = async (path: string) => (await tracker.api(path)).json();

    // The alerts that were waiting go out, once each and in order.
    await until(() => webhook.requests.length >= 3, 'the waiting alerts');
    const polls = () => relay.requests.filter(({ path }) => path.endsWith('/connections')).length;
    const enough = polls() + 3;
    await until(() => polls() >= enough, 'more ticks');
    const alerts = webhook.requests.map(({ body }) => JSON.parse(body));
    const eventsOf = (agent: string) => alerts.filter(({ agents }) => agents[0] === agent).map(({ event }) => event);
    expect([eventsOf('Stalled'), eventsOf('Busy')]).toEqual([['trigger'], ['trigger', 'resolve']]);

    // It remembers that the stalled agent has had both its reminders.
    const stalled = await get('/api/relays/main/agents/Stalled');
    const before = recorded.replies['/api/incidents'].incidents.find(({ agent }) => agent === 'Stalled');
    expect(stalled).toMatchObject({ live: true, condition: 'idle', health: { stuck: 1 }, incident: before });
    expect(stalled.situation.logLines).toContain('Edited src/cart.js');
    expect(relay.orders).toEqual([]);

    for (const [path, reply] of Object.entries(recorded.replies)) expect(await get(path), path).toMatchObject(reply);
    expect(await get('/api/relays/added/push-token')).toEqual({ token: PUSH_TOKEN });
    expect(await get('/api/relays/added/agents/Beater')).toMatchObject({ condition: 'paused' });
    const silences = await (await tracker.database()).prepare('SELECT * FROM silences').all();
    expect(JSON.stringify(silences.results)).toContain('Nobody*');
  });

  it('opens in the host, with its token and what it had read', async () => {
    const folder = scratchFolder();
    cpSync(join(FIXTURES, name, 'host'), folder, { recursive: true });
    const { token, poll } = await pollHost(folder);
    expect(token).toBe(recorded.host.token);
    expect(poll.agents[0].heartbeats[0]).toEqual(recorded.host.poll.agents[0].heartbeats[0]);
  });
});
