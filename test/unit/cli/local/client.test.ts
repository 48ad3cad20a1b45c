import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { connect, findTracker } from '../../../../cli/local/client.ts';
import { announce, listRunning } from '../../../../cli/local/running.ts';
import { startServer } from '../../../support/loopback.ts';
import { scratchFolder, startProgram } from '../../../support/program.ts';

let home: string;
beforeEach(() => {
  home = scratchFolder();
  vi.stubEnv('HOME', home);
  for (const name of ['XDG_STATE_HOME', 'TRACKER_URL', 'TRACKER_TOKEN', 'TRACKER_READ_TOKEN']) vi.stubEnv(name, '');
  return () => vi.unstubAllEnvs();
});

const running = (command, url, token) => onTestFinished(announce({ command, tracker: { url, token } }));

test('a record is private, and goes when its process stops', () => {
  const withdraw = announce({ command: 'up', tracker: { url: 'http://127.0.0.1:1', token: 'secret' }, relay: 'local' });
  expect(findTracker()).toEqual({ url: 'http://127.0.0.1:1', token: 'secret', relay: 'local' });
  const root = join(home, '.local/state/progress-tracker/running');
  const record = join(root, readdirSync(root)[0], 'record.json');
  expect([root, record].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  withdraw();
  expect(readdirSync(root)).toEqual([]);
  expect(() => connect()).toThrow(/No tracker is running here/);
});

test('the record of a process that was killed does not count', async () => {
  const script = `import { announce } from '${join(process.cwd(), 'cli/local/running.ts')}';
    globalThis.withdraw = announce({ command: 'serve', tracker: { url: 'http://127.0.0.1:1' } });
    console.log('ready'); setInterval(() => {}, 1000);`;
  const program = startProgram([process.execPath, '--input-type=module', '-e', script], home);
  await program.printed(/ready/);
  expect(listRunning()).toMatchObject([{ command: 'serve', folder: home }]);
  await program.stop('SIGKILL');
  expect(listRunning()).toEqual([]);
});

test('up comes before serve, and a recorded token goes to no other address', () => {
  running('up', 'http://127.0.0.1:1', 'of-up');
  running('serve', 'http://127.0.0.1:2', 'of-serve');
  expect(findTracker()?.token).toBe('of-up');
  expect(findTracker('http://127.0.0.1:2/login')?.token).toBe('of-serve');
  expect(() => connect('http://127.0.0.1:3')).toThrow(/Set TRACKER_TOKEN/);
  vi.stubEnv('TRACKER_TOKEN', 'of-the-shell');
  expect([findTracker()?.token, findTracker('http://127.0.0.1:3')?.token]).toEqual(['of-up', 'of-the-shell']);
});

test("a refusal is told in the tracker's words, and a stranger's reply is named", async () => {
  const error = { code: 'conflict', message: 'That dialog\x1b[2J has closed.' };
  const server = await startServer(({ path }) =>
    path === '/no' ? Response.json({ error }, { status: 409 }) : new Response('<html>'),
  );
  onTestFinished(server.close);
  running('up', server.url, 'secret');
  await expect(connect().post('/no', {})).rejects.toMatchObject({
    status: 409,
    message: 'That dialog [2J has closed.',
  });
  await expect(connect().get('/other')).rejects.toThrow(/not as a tracker does/);
});
