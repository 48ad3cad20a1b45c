import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { BrokerBackend } from '../../../../cli/host/backends/broker.ts';
import { Journal } from '../../../../cli/host/journal.ts';
import { Secrets } from '../../../../cli/host/secrets.ts';
import { ProcessTable } from '../../../../cli/host/system/processes.ts';
import { startServer } from '../../../support/loopback.ts';
import { scratchFolder } from '../../../support/program.ts';

it.each([
  ['an error', () => new Response('internal error', { status: 500 })],
  ['garbage', () => new Response('<html>')],
  ['too small', () => ({ rows: 1, cols: 1, screen: '' })],
])('lists a broker whole, though the screen of one agent is %s', async (_, unreadable) => {
  const replies = {
    '/api/spawned': () => ({ agents: [{ name: 'Unreadable' }, { name: 'Dead' }, { name: 'Busy' }] }),
    '/api/events/replay': () => ({
      events: ['Unreadable', 'Dead'].map((name, index) => ({ seq: index + 1, kind: 'agent_exit', name })),
    }),
    '/api/spawned/Unreadable/snapshot': unreadable,
    '/api/spawned/Dead/snapshot': () => new Response('worker_disappeared', { status: 503 }),
  };
  const broker = await startServer(({ path }) => replies[path]());
  onTestFinished(broker.close);
  const folder = scratchFolder();
  writeFileSync(join(folder, 'connection.json'), JSON.stringify({ url: broker.url }));
  const setup = { folder, stateDirs: [folder], required: true };
  const backend = new BrokerBackend(setup, new Journal(':memory:'), new Secrets());

  const sightings = await backend.list([{ name: 'Dead', process: 'running' }], new ProcessTable([]));
  expect(Object.fromEntries(sightings.map(({ name, process }) => [name, process]))).toEqual({
    Unreadable: 'running',
    Dead: 'exited',
    Busy: 'running',
  });
  expect(broker.requests.map(({ path }) => path)).toContain('/api/spawned/Unreadable/snapshot');
});
