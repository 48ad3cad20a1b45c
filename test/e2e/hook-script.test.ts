import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { hookCommand, waitingCommand, writeScript, writeToken } from '../../cli/hooks/script.ts';
import { makePatient } from '../support/hook-script.ts';
import { startServer } from '../support/loopback.ts';
import { until } from '../support/wait.ts';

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
async function hookAnsweredBy(handler, commandFor = hookCommand) {
  server = await startServer(handler);
  const target = { url: server.url, relay: 'main', cli: 'claude' };
  makePatient(writeScript());
  writeToken(target, 'stored');
  return async (env = {}, payload = '{"a":1}') => {
    const running = promisify(execFile)('sh', ['-c', commandFor(target)], { env: { PATH: process.env.PATH, ...env } });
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
  ['--managed-daemon', undefined],
  ['--own-process', 'Api'],
])('run by codex app-server %s, sends the name %s', async (flag, name) => {
  server = await startServer();
  const target = { url: server.url, relay: 'main', cli: 'codex' };
  makePatient(writeScript());
  const args = ['-c', `sh -c "$HOOK" </dev/null; true`, 'codex', 'app-server', flag];
  await promisify(execFile)('sh', args, {
    env: { PATH: process.env.PATH, HOOK: hookCommand(target), TRACKER_AGENT: 'Api' },
  });
  expect(server.requests.map(({ headers }) => headers['x-agent-name'])).toEqual([name]);
});

const waitedFor = ({ headers }) => headers.prefer === undefined;
const received = (count) => until(() => server.requests.length === count, `${count} requests`);

it.each([
  ['fails', () => new Response('Oops', { status: 500 })],
  ['refuses the token', () => Response.json(REPLY, { status: 401 })],
])('stays quiet, and for a while sends without waiting, when the tracker %s', async (_, handler) => {
  const fire = await hookAnsweredBy(handler);
  const payload = JSON.stringify({ text: '%s é\n'.repeat(100_000) });
  expect(await fire()).toEqual({});
  await received(1);
  expect(await fire({}, payload)).toEqual({});
  await received(2);
  expect(server.requests[1]).toMatchObject({ body: payload, headers: { prefer: 'return=minimal' } });
  const mark = fs.readdirSync(join(folder, 'progress-tracker')).find((name) => name.endsWith('.failed'));
  fs.writeFileSync(join(folder, 'progress-tracker', mark), `${Math.floor(Date.now() / 1000) - 61} 500\n`);
  await fire();
  await received(3);
  expect(server.requests.map(waitedFor)).toEqual([true, false, true]);
});

it('gives up on a tracker that hangs, and does not wait for it again', async () => {
  const fire = await hookAnsweredBy(() => new Promise(() => {}));
  const script = writeScript();
  expect(await fire()).toEqual({});
  makePatient(script);
  expect(await fire()).toEqual({});
  await until(() => server.requests.some((request) => !waitedFor(request)), 'the second event');
});

it('stops waiting for a tracker that keeps answering slowly', async () => {
  const fire = await hookAnsweredBy(() => sleep(900, REPLY));
  await fire();
  await fire();
  expect(await fire()).toEqual({});
  await received(3);
  expect(waitedFor(server.requests[2])).toBe(false);
});

it('waits once more for a slow tracker that says it has a message', async () => {
  const fire = await hookAnsweredBy((request) => sleep(900, waitedFor(request) ? REPLY : { waiting: true }));
  for (const _ of [1, 2, 3]) await fire();
  await until(
    () => fs.readdirSync(join(folder, 'progress-tracker')).some((name) => name.endsWith('.waiting')),
    'the mark',
  );
  expect([await fire(), await fire()]).toEqual([REPLY, {}]);
});

describe('a hook that waits', () => {
  const ALLOW = { hookSpecificOutput: { decision: { behavior: 'allow' } } };
  const statusFile = () => join(folder, `${process.pid}.json`);
  const setStatus = (status) => fs.writeFileSync(statusFile(), JSON.stringify({ status }));
  const waiting = (waitsFor) => (target) => waitingCommand({ ...target, allowAnswers: true }, waitsFor, '"$STATUS"');
  const waits = () => server.requests.map(({ headers }) => headers['x-hook-wait']);

  it('asks again, as the same dialog, when the tracker restarts', async () => {
    const replies = [new Response(' '), new Response('', { status: 503 }), new Response(`  ${JSON.stringify(ALLOW)}`)];
    const fire = await hookAnsweredBy(() => replies.shift(), waiting('dialog'));
    setStatus('waiting');
    expect(await fire({ STATUS: statusFile() })).toEqual(ALLOW);
    expect(waits()).toEqual(['answer', 'answer', 'answer']);
    expect(new Set(server.requests.map(({ headers }) => headers['x-hook-id'])).size).toBe(1);
  });

  it('says when the terminal has answered', async () => {
    const closed = Promise.withResolvers();
    const fire = await hookAnsweredBy(({ headers }) => {
      if (headers['x-hook-wait'] === 'closed') closed.resolve({});
      else setStatus('busy');
      return closed.promise;
    }, waiting('dialog'));
    setStatus('waiting');
    expect(await fire({ STATUS: statusFile() })).toEqual({});
    expect(waits()).toEqual(['answer', 'closed']);
  });

  it("does not wait in a headless run, or for a subagent's dialog", async () => {
    const fire = await hookAnsweredBy(() => ({}), waiting('dialog'));
    setStatus('waiting');
    await fire({ STATUS: '' });
    await fire({ STATUS: statusFile() }, '{"agent_id":"a1"}');
    expect(waits()).toEqual([undefined, undefined]);
  });

  it('wakes the agent with a reminder, and with nothing else', async () => {
    const replies = [new Response(' reminder: Carry on'), Response.json({ error: {} }, { status: 401 })];
    const fire = await hookAnsweredBy(() => replies.shift(), waiting('reminder'));
    setStatus('idle');
    await expect(fire({ STATUS: statusFile() })).rejects.toMatchObject({ code: 2, stderr: 'Carry on\n' });
    expect(await fire({ STATUS: statusFile() })).toBe('');
    fs.rmSync(writeScript());
    expect(await fire({ STATUS: statusFile() })).toBe('');
  });
});

it.each([
  ['one event is too large', () => Response.json({}, { status: 413 })],
  ['one agent is over a limit', () => Response.json({}, { status: 429 })],
  ['the answer is a web page', () => new Response('<html>')],
])('stays quiet and carries on when %s', async (_, handler) => {
  const fire = await hookAnsweredBy(handler);
  expect([await fire(), await fire()]).toEqual([{}, {}]);
  expect(server.requests.map(waitedFor)).toEqual([true, true]);
});

it('blocks nothing when the script has been deleted', async () => {
  const fire = await hookAnsweredBy(() => REPLY);
  fs.rmSync(writeScript());
  expect(await fire()).toBe('');
});
