import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/serve/port.ts';
import { startServer } from '../support/loopback.ts';
import { isListening, scratchFolder, startProgram } from '../support/program.ts';
import { until } from '../support/wait.ts';

const CLI = [process.execPath, resolve('bin/progress-tracker.js')];
const KEY = { RELAY_KEY: 'key-for-the-relay' };

function answerAsRelay({ path, headers }) {
  if (path === '/hook') return {};
  if (headers.authorization !== `Bearer ${KEY.RELAY_KEY}`) return new Response('', { status: 401 });
  if (path.endsWith('/logs')) return new Response('compiling\n');
  if (path !== '/api/monitoring/connections') return new Response('', { status: 404 });
  const agent = { id: '1', agent_name: 'Ada', status: 'active', message_count: 1 };
  return { connections: [{ ...agent, last_message_time: Date.now(), created_at: 1 }] };
}

/** A project folder whose configuration is in .relay/, with one server as its relay and its webhook. */
async function project() {
  const server = await startServer(answerAsRelay);
  onTestFinished(server.close);
  const folder = scratchFolder();
  const config = {
    relayServers: [{ id: 'main', type: 'monitoring', url: `${server.url}/`, apiKey: '${RELAY_KEY}' }],
    pollInterval: '1s',
    alerting: { webhookUrl: `${server.url}/hook` },
  };
  mkdirSync(join(folder, '.relay'));
  writeFileSync(join(folder, '.relay/progress-tracker.json'), JSON.stringify(config));
  const cli = (args, env = KEY) => startProgram([...CLI, ...args], folder, env);

  async function serve() {
    const program = cli(['serve', '--port', '0']);
    const [, url, token] = await program.printed(/Dashboard: (\S+)\/login\?token=(\w+)\n/);
    const api = async (path, method = 'GET') =>
      (await fetch(url + path, { method, headers: { authorization: `Bearer ${token}` } })).json();
    await until(async () => (await api('/api/status')).relays[0].agents.length > 0, 'the first poll');
    return { ...program, url, token, api };
  }
  return { server, folder, cli, serve };
}

test('after kill -9 nothing keeps running, and the token and the incidents are still there', async () => {
  const { folder, serve } = await project();
  const first = await serve();
  await first.api('/api/relays/main/agents/Ada/escalate', 'POST');
  const [incident] = (await first.api('/api/status')).relays[0].incidents;

  await first.stop('SIGKILL');
  await until(async () => !(await isListening(first.url)), 'workerd to end');

  const second = await serve();
  expect(second.token).toBe(first.token);
  expect((await second.api('/api/status')).relays[0].incidents).toMatchObject([{ id: incident.id, agent: 'Ada' }]);
  expect(await second.stop('SIGINT')).toMatchObject({ code: 0, stderr: '' });
  expect(await isListening(second.url)).toBe(false);

  const log = readFileSync(join(folder, '.relay/logs/progress-tracker.log'), 'utf8');
  const entries = log
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(entries).toContainEqual(expect.objectContaining({ event: 'decision', agent: 'Ada' }));
  expect(log).not.toContain(first.token);
  expect(log).not.toContain(KEY.RELAY_KEY);
});

test('a second serve is told that the state folder or the port is taken', async () => {
  const { cli, serve } = await project();
  const { url } = await serve();
  expect(await cli(['serve', '--port', '0']).finished).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^Another tracker is using \.progress-tracker/),
  });
  expect(await cli(['serve', '--port', new URL(url).port, '--state', 'other']).finished).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^Port \d+ is already in use/),
  });
});

test('check tries the relay and the channel, and names a refused key or an unset one', async () => {
  const { cli, server } = await project();
  const good = await cli(['check']).finished;
  expect(good).toMatchObject({ code: 0, stdout: expect.stringMatching(/ok +relay main +monitoring, 1 agent/) });
  expect(server.requests.filter(({ method }) => method !== 'GET').map(({ path }) => path)).toContain('/hook');

  const refused = await cli(['check'], { RELAY_KEY: 'the-wrong-key' }).finished;
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringMatching(/failed +relay main .*key/) });
  expect(refused.stdout).toMatch(/ok +channel webhook/);
  expect(await cli(['check'], {}).finished).toMatchObject({ code: 2, stderr: expect.stringContaining('RELAY_KEY') });
});

test("check tries up's configuration where the folder has none", async () => {
  const { folder } = await project();
  const home = scratchFolder();
  cpSync(join(folder, '.relay/progress-tracker.json'), join(home, 'progress-tracker/config.json'));
  const checked = await startProgram([...CLI, 'check'], home, { ...KEY, XDG_CONFIG_HOME: home }).finished;
  expect(checked).toMatchObject({ code: 0, stdout: expect.stringMatching(/ok +channel webhook/) });
});

test("replay takes the project's configuration without its secrets", async () => {
  const { cli, folder } = await project();
  writeFileSync(join(folder, 'build.log'), 'compiling\n');
  expect(await cli(['replay', '--json', 'build.log'], {}).finished).toMatchObject({ code: 0, stderr: '' });
});

test('check --url has a running tracker check itself', async () => {
  const { cli, serve, server } = await project();
  const { url, token } = await serve();
  const check = async (address, env) =>
    JSON.parse((await cli(['check', '--json', '--url', address], env).finished).stdout);

  const { ok, checks } = await check(url, { TRACKER_TOKEN: token });
  expect(ok).toBe(true);
  expect(checks).toContainEqual(expect.objectContaining({ detail: expect.stringContaining('a signed') }));
  const subjects = checks.filter(({ status }) => status === 'ok').map(({ subject }) => subject);
  expect(subjects).toEqual(expect.arrayContaining(['database', 'relay main', 'channel webhook']));

  expect((await check(url, { TRACKER_TOKEN: 'wrong' })).checks.at(-1)).toMatchObject({
    subject: 'token',
    status: 'failed',
  });
  expect((await check(server.url, {})).checks).toMatchObject([{ detail: expect.stringContaining('not a reply from') }]);
});

test('the first request that serve takes finds the database migrated', async () => {
  const { cli } = await project();
  const port = await freePort(0);
  cli(['serve', '--port', String(port)], { ...KEY, TRACKER_TOKEN: 'a-token' });
  const ask = () => fetch(`http://127.0.0.1:${port}/api/incidents`, { headers: { authorization: 'Bearer a-token' } });
  let first: Response | undefined;
  while (!first) first = await ask().catch(() => sleep(2, undefined));
  expect([first.status, await first.json()]).toMatchObject([200, { incidents: [] }]);
});
