import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { agentSettings, CAST, type Player, recipeOf } from '../../cli/demo/cast.ts';
import { hasBroker, startBroker, type TestBroker } from '../support/broker.ts';
import { startServer } from '../support/loopback.ts';
import { until } from '../support/wait.ts';
import { startWatcher, type Watcher } from '../support/watcher.ts';

const SPARE: Player = { name: 'Spare', role: 'healthy', task: 'Rename the helpers' };
const HEALTHY = CAST.filter((player) => player.role === 'healthy');

describe.skipIf(!hasBroker)('the Worker, watching scripted agents on a real broker', () => {
  let broker: TestBroker;
  let hanging: Awaited<ReturnType<typeof startServer>>;
  let watcher: Watcher;

  beforeAll(async () => {
    broker = await startBroker();
    hanging = await startServer(() => new Promise(() => {}));
    const { url, apiKey } = broker;
    watcher = await startWatcher(
      { url, apiKey, agents: agentSettings([...CAST, SPARE]) },
      {
        // Longer than any test waits, so nothing passes here if this relay can hold up the other.
        requestTimeout: '10m',
        relayServers: [
          { id: 'hanging', url: hanging.url },
          { id: 'locked', url, apiKey: 'the-wrong-key' },
        ],
      },
    );
    for (const player of CAST) await broker.spawn({ name: player.name, ...recipeOf(player) });
  });

  afterAll(async () => {
    await hanging?.close();
    await watcher?.stop();
    await broker?.stop();
  });

  const screenOf = async (name: string) => (await broker.screen(name)).replaceAll('\n', '');
  const runOf = async (name: string) => (await broker.api.list()).find((agent) => agent.name === name)?.generation;

  it('reminds an idle agent, which carries on', async () => {
    await watcher.resolved('Frontend');
    expect(await watcher.actions('Frontend')).toMatchObject([
      { type: 'remind', text: expect.stringContaining('Round the cart totals') },
    ]);
  });

  it('alerts a person when a reminder draws nothing, and resolves when work resumes', async () => {
    await until(async () => (await screenOf('Search')).includes('[Progress Tracker]'), 'a reminder on the screen');
    const alert = await watcher.alert('trigger', 'Search');
    expect(alert).toMatchObject({ relay: 'main', condition: 'idle', text: expect.stringContaining('catalog search') });

    const database = await watcher.tracker.database();
    const row = () => database.prepare("SELECT * FROM incidents WHERE agent = 'Search'").first();
    expect(await until(row, 'a row in D1')).toMatchObject({ relay: 'main', condition: 'idle' });

    await watcher.settled();
    await broker.api.input('Search', 'wake up\r');
    expect((await watcher.alert('resolve', 'Search')).key).toBe(alert.key);
    await until(async () => (await row())?.state === 'resolved', 'the row to be resolved');
  });

  it('reminds a looping agent, restarts it with a handoff, and sees it recover', async () => {
    const recovery = await watcher.recovered('Database');
    expect(recovery).toMatchObject({ trigger: 'loop', strategy: 'fresh', attempt: 1 });
    expect(recovery.handoff).toContain('Add an index to the orders table');
    const [first] = await watcher.actions('Database');
    expect(first).toMatchObject({ type: 'remind', text: expect.stringContaining('npm run migrate') });
    expect(await screenOf('Database')).toContain('passed');
  });

  it('escalates a dialog and never types into it', async () => {
    const alert = await watcher.alert('trigger', 'Release');
    expect(alert).toMatchObject({ condition: 'permission_prompt', text: expect.stringContaining('rm -rf build/') });
    await watcher.command('Release', 'remind');
    await watcher.settled();
    expect((await broker.screen('Release')).trimEnd()).toMatch(/2\. No$/);
  });

  it('gives the broker nothing to type at a restart, so its Enter answers no dialog', async () => {
    const before = await runOf('Release');
    expect((await watcher.command('Release', 'restart')).ok).toBe(true);
    await until(async () => ((await runOf('Release')) ?? before) !== before, 'a new process');
    await until(async () => (await broker.screen('Release')).trimEnd().endsWith('2. No'), 'the dialog');
    const deliveries = (await broker.api.eventsAfter(0)).filter(({ kind }) => kind.startsWith('delivery'));
    expect(deliveries.map(({ name }) => name)).not.toContain('Release');
  });

  it('starts, restarts and stops on request, and a stop on purpose raises nothing', async () => {
    expect((await watcher.command('Spare', 'start')).ok).toBe(true);
    const first = await until(() => runOf('Spare'), 'Spare to start');
    await until(async () => (await watcher.agent('Spare')).lastActivity, 'Spare to be seen at work');

    expect((await watcher.command('Spare', 'restart')).ok).toBe(true);
    await until(async () => ((await runOf('Spare')) ?? first) !== first, 'a new process');
    await watcher.recovered('Spare');

    expect((await watcher.command('Spare', 'stop')).ok).toBe(true);
    await broker.release('Tests');
    for (const name of ['Spare', 'Tests']) await until(async () => (await watcher.agent(name)).stopped, 'a stop');
    await watcher.ticks(5);
    expect(await runOf('Spare')).toBeUndefined();
    expect([...(await watcher.incidents('Spare')), ...(await watcher.incidents('Tests'))]).toEqual([]);
  });

  it('has left the healthy agents alone', async () => {
    for (const { name } of HEALTHY) {
      expect([...(await watcher.actions(name)), ...(await watcher.incidents(name))]).toEqual([]);
    }
  });

  it('has made one incident of a refused key, and was not held up by a relay that hangs', async () => {
    const ofLocked = () => watcher.alerts().filter((alert) => alert.relay === 'locked');
    await until(() => ofLocked().length, 'an alert about the key');
    expect(ofLocked()).toMatchObject([{ event: 'trigger', text: expect.stringContaining('refused the key') }]);
    expect(hanging.requests).toHaveLength(1);
  });
});
