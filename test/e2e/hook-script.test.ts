import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { hookCommand, writeScript, writeToken } from '../../cli/hooks/script.ts';
import { startServer } from '../support/loopback.ts';

const REPLY = { decision: 'block', reason: 'Say "100%s" \\n $HOME' };
let folder: string;
let server: Awaited<ReturnType<typeof startServer>>;

beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), "it's a $folder "));
  vi.stubEnv('XDG_CONFIG_HOME', folder);
});

afterEach(async () => {
  await server.close();
  vi.unstubAllEnvs();
  fs.rmSync(folder, { recursive: true });
});

/** Runs the hook's command as a CLI does. It throws if the command fails. */
async function hookAnsweredBy(handler) {
  server = await startServer(handler);
  const target = { url: server.url, relay: 'main', cli: 'claude' };
  writeScript();
  writeToken(target, 'stored');
  return async (env = {}, payload = '{"a":1}') => {
    const running = promisify(execFile)('sh', ['-c', hookCommand(target)], { env: { PATH: process.env.PATH, ...env } });
    running.child.stdin.on('error', () => {}).end(payload);
    const { stdout, stderr } = await running;
    expect(stderr).toBe('');
    return stdout && JSON.parse(stdout);
  };
}

it('posts the payload with the token and the name, and prints the answer', async () => {
  const fire = await hookAnsweredBy(() => REPLY);
  const payload = JSON.stringify({ text: 'é\n'.repeat(100_000) });
  expect(await fire({ TRACKER_AGENT: 'Api $(x)\nX-Other: 1', TRACKER_TOKEN: 'admin' }, payload)).toEqual(REPLY);
  const [{ path, body, headers }] = server.requests;
  expect({ path, body }).toEqual({ path: '/api/relays/main/hooks/claude', body: payload });
  expect(headers).toMatchObject({ authorization: 'Bearer stored', 'x-agent-name': 'Api $(x)' });
  expect(headers).not.toHaveProperty('x-other');
});

it.each([
  ['fails', () => new Response('Oops', { status: 500 })],
  ['refuses the token', () => Response.json(REPLY, { status: 401 })],
  ['limits the rate', () => Response.json({}, { status: 429 })],
  ['hangs', () => new Promise(() => {})],
])('stays quiet and backs off for a while when the tracker %s', async (_, handler) => {
  const fire = await hookAnsweredBy(handler);
  expect([await fire(), await fire()]).toEqual([{}, {}]);
  expect(server.requests).toHaveLength(1);
  const mark = fs.readdirSync(join(folder, 'progress-tracker')).find((name) => name.endsWith('.failed'));
  fs.writeFileSync(join(folder, 'progress-tracker', mark), `${Math.floor(Date.now() / 1000) - 61} 500\n`);
  await fire();
  expect(server.requests).toHaveLength(2);
});

it('backs off from a tracker that keeps answering slowly', async () => {
  const fire = await hookAnsweredBy(() => sleep(1100, {}));
  for (let i = 0; i < 4; i++) await fire();
  expect(server.requests.length).toBeLessThanOrEqual(2);
});

it.each([
  ['one event is too large', () => Response.json({}, { status: 413 })],
  ['the answer is a web page', () => new Response('<html>')],
])('stays quiet and carries on when %s', async (_, handler) => {
  const fire = await hookAnsweredBy(handler);
  expect([await fire(), await fire()]).toEqual([{}, {}]);
  expect(server.requests).toHaveLength(2);
});

it('blocks nothing when the script has been deleted', async () => {
  const fire = await hookAnsweredBy(() => REPLY);
  fs.rmSync(writeScript());
  expect(await fire()).toBe('');
});
