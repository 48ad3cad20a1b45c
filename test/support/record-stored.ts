// Records what this release stores. After a change of format: node scripts/run.js test/support/record-stored.ts NAME
import { existsSync, globSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { PUSH_TOKEN, pollHost, startScene, VARIABLES } from './stored-scene.ts';
import { startTestTracker } from './tracker.ts';
import { until } from './wait.ts';

const target = join(import.meta.dirname, '../fixtures/stored', process.argv[2] ?? '');
if (existsSync(target)) throw new Error('Give a name that no fixture has. A released fixture is never recorded again.');

function copyDatabases(from: string, to: string) {
  for (const file of globSync('**/*.sqlite', { cwd: from })) {
    mkdirSync(dirname(join(to, file)), { recursive: true });
    const db = new DatabaseSync(join(from, file));
    db.prepare('VACUUM INTO ?').run(join(to, file));
    db.close();
  }
}

const scene = await startScene(503);
const tracker = await startTestTracker(scene.config, VARIABLES);
const get = async (path: string) => (await tracker.api(path)).json();
const post = async (path: string, body = {}) =>
  (await tracker.api(path, { method: 'POST', body: JSON.stringify(body) })).json();

await post('/api/relays', { id: 'added', type: 'push', name: 'Added box', pushToken: PUSH_TOKEN });
await post('/api/silences', { agent: 'Nobody*', duration: '30d' });
await until(async () => (await get('/api/relays/main/agents/Stalled')).incident.state === 'escalated', 'an alert');
await until(() => scene.relay.orders.length === 2, 'both reminders');
const { incident } = await post('/api/relays/main/agents/Busy/escalate', { reason: 'Looks odd: "é" <b>' });
await post(`/api/incidents/${incident.id}/close`);
await until(async () => (await get('/api/deliveries')).deliveries.length === 2, 'both alerts to have been tried');
// It comes between ticks, so it is still in the push log.
await post('/api/relays/added/heartbeat', { agent: 'Beater', status: 'paused', currentTask: 'Wait for review' });

const paths = ['/api/incidents', '/api/actions', '/api/events', '/api/relays/added'];
const replies = Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await get(path)])));
await tracker.halt();
copyDatabases(tracker.stateDir, join(target, 'tracker'));
await Promise.all([tracker.stop(), scene.close()]);

const folder = mkdtempSync(join(tmpdir(), 'stored-host-'));
const lock = { agent: 'Locker', sessionId: 'one', status: 'paused', currentTask: 'Wait for review' };
writeFileSync(join(folder, '.agent-lock'), JSON.stringify(lock));
const host = await pollHost(folder);
copyDatabases(folder, join(target, 'host'));
rmSync(folder, { recursive: true });
writeFileSync(join(target, 'recorded.json'), `${JSON.stringify({ replies, host }, null, 2)}\n`);
