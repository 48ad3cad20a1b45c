import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { PACKAGE_ROOT } from '../../cli/package.ts';
import { MESSAGE_MARK } from '../../src/domain/observation.ts';
import { MAX_HEARTBEAT_BYTES, MAX_HOOK_BYTES } from '../../src/http/ingest/limits.ts';
import { makePatient } from '../support/hook-script.ts';
import { startTestTracker, type TestTracker } from '../support/tracker.ts';
import { until } from '../support/wait.ts';

const exec = promisify(execFile);
const home = fs.mkdtempSync(join(tmpdir(), 'push-'));
const env = { PATH: process.env.PATH, HOME: home };
let tracker: TestTracker;
let pushToken: string;

beforeAll(async () => {
  tracker = await startTestTracker({
    relayServers: ['main', 'crowded'].map((id) => ({ id, type: 'push' })),
    pollInterval: '1s',
    heartbeatStale: '2s',
    recoveryWindow: '1s',
  });
  ({ token: pushToken } = await (await tracker.api('/api/relays/main/push-token')).json());
});

afterAll(async () => {
  await tracker?.stop();
  fs.rmSync(home, { recursive: true });
});

const post = (path, body, headers = {}) =>
  tracker.api(`/api/relays/${path}`, {
    method: 'POST',
    body: typeof body === 'string' ? body : JSON.stringify(body),
    headers,
  });

async function conditionOf(name) {
  const { relays } = await (await tracker.api('/api/status')).json();
  return relays.find(({ id }) => id === 'main').agents.find((agent) => agent.name === name)?.condition;
}

async function incidentOf(name) {
  const { incidents } = await (await tracker.api('/api/incidents')).json();
  return incidents.find((incident) => incident.agent === name);
}

describe('heartbeats', () => {
  async function curl(lock) {
    const url = `${tracker.url}/api/relays/main/heartbeat?agent=Importer`;
    const args = ['-sf', '-H', `Authorization: Bearer ${pushToken}`, '-d', JSON.stringify(lock), url];
    return JSON.parse((await exec('curl', args, { env })).stdout);
  }

  it('registers an agent, finds it silent, reminds it in a reply and sees it recover', async () => {
    const lock = {
      sessionId: 'one',
      timestamp: '2099-01-01T00:00:00Z',
      status: 'active',
      currentTask: 'Import orders',
    };
    expect(await curl({ ...lock, pid: 7 })).toEqual({ ok: true, agent: 'Importer' });
    await until(async () => (await incidentOf('Importer'))?.condition === 'silent', 'a silent incident');
    const { reminder } = await curl(lock);
    expect(reminder).toContain(MESSAGE_MARK);
    expect(await curl(lock)).not.toHaveProperty('reminder');
    await until(async () => (await curl(lock)) && (await incidentOf('Importer')).state === 'resolved', 'recovery');

    await curl({ sessionId: 'two', status: 'completed' });
    await curl(lock);
    expect(await conditionOf('Importer')).toBe('done');
  });
});

describe('hooks', () => {
  const install = (variables) =>
    exec(
      process.execPath,
      [join(PACKAGE_ROOT, 'bin/progress-tracker.js'), 'hooks', 'claude', '--install', '--url', tracker.url],
      { env: { ...env, ...variables } },
    );

  it('refuses to install with a wrong token', async () => {
    await expect(install({ TRACKER_PUSH_TOKEN: 'wrong' })).rejects.toThrow(/answered 401.*Nothing was changed/s);
    expect(fs.existsSync(join(home, '.claude'))).toBe(false);
  });

  it('catches a loop through the installed script, and reminds in its reply', async () => {
    const { stdout } = await install({ TRACKER_TOKEN: tracker.token });
    const settings = fs.readFileSync(join(home, '.claude/settings.json'), 'utf8');
    const folder = join(home, '.config/progress-tracker');
    const [tokenFile] = fs.globSync(join(folder, '*.token'));
    expect(fs.readFileSync(tokenFile, 'utf8').trim()).toBe(pushToken);
    expect(fs.statSync(tokenFile).mode & 0o777).toBe(0o600);
    for (const token of [pushToken, tracker.token]) expect(stdout + settings).not.toContain(token);

    makePatient(join(folder, 'post-hook.sh'));
    async function fire(name, fields) {
      // A busy machine can be slow enough to make the script back off.
      for (const mark of fs.globSync(join(folder, '*.failed'))) fs.rmSync(mark);
      const { command } = JSON.parse(settings).hooks[name][0].hooks[0];
      const running = exec('sh', ['-c', command], { env: { ...env, TRACKER_AGENT: 'Looper' } });
      running.child.stdin.end(JSON.stringify({ hook_event_name: name, session_id: 'loop', ...fields }));
      return JSON.parse((await running).stdout).hookSpecificOutput;
    }
    const call = { tool_name: 'Bash', tool_input: { command: 'git status' }, tool_response: 'nothing to commit' };
    await fire('UserPromptSubmit', { prompt: 'Commit the cart changes.' });
    const reply = await until(
      () => fire('PostToolBatch', { tool_calls: [{ ...call, tool_use_id: crypto.randomUUID() }] }),
      'a reminder',
    );
    expect(reply).toEqual({ hookEventName: 'PostToolBatch', additionalContext: expect.stringContaining('git status') });
    expect(await conditionOf('Looper')).toBe('loop');
  });

  it('keeps a reminder back from a stop that follows a block, and from a reply that will not be read', async () => {
    const hook = async (name, fields, headers) => {
      const body = { hook_event_name: name, session_id: 'stop', ...fields };
      return (await post('main/hooks/codex?agent=Stopper', body, headers)).json();
    };
    await hook('UserPromptSubmit', { prompt: 'Fix the cart.' });
    const stop = { last_assistant_message: '.', stop_hook_active: true };
    await until(async () => {
      if ((await conditionOf('Stopper')) !== 'minimal_replies') expect(await hook('Stop', stop)).toEqual({});
      return incidentOf('Stopper');
    }, 'an incident');
    expect(await hook('Stop', stop)).toEqual({});
    expect(await hook('Stop', { ...stop, stop_hook_active: false }, { prefer: 'return=minimal' })).toEqual({});
    const reply = await hook('Stop', { ...stop, stop_hook_active: false });
    expect(reply).toEqual({ decision: 'block', reason: expect.stringContaining(MESSAGE_MARK) });
  });
});

describe('refusals', () => {
  it('lets a push token push to its own relay and do nothing else', async () => {
    const headers = { authorization: `Bearer ${pushToken}` };
    const beat = { agent: '__proto__', status: 'paused' };
    expect((await post('main/heartbeat', beat, headers)).status).toBe(200);
    expect((await post('crowded/heartbeat', beat, headers)).status).toBe(401);
    expect((await post('main/hooks/claude', {}, { authorization: '' })).status).toBe(401);
    expect((await tracker.api('/api/status', { headers })).status).toBe(401);
    expect(await conditionOf('__proto__')).toBe('paused');
  });

  it.each([
    ['main/heartbeat', '', 400, 'empty'],
    ['main/heartbeat', 'agent=a', 400, 'not valid JSON'],
    ['main/heartbeat', {}, 400, 'Name the agent'],
    ['main/heartbeat', { agent: 'a\nb' }, 400, 'one line'],
    ['main/heartbeat', { agent: 'a', status: 'busy' }, 400, 'status: expected'],
    ['main/hooks/claude', {}, 400, 'hook_event_name'],
    ['main/hooks/vim', {}, 404, 'claude, codex, copilot'],
    ['elsewhere/heartbeat', { agent: 'a' }, 404, 'no relay'],
  ])('answers %s %j with %i', async (path, body, status, message) => {
    const response = await post(path, body);
    expect([response.status, (await response.json()).error.message]).toEqual([
      status,
      expect.stringContaining(message),
    ]);
  });

  it.each([
    ['main/heartbeat', MAX_HEARTBEAT_BYTES, { agent: 'Large', status: 'paused' }],
    ['main/hooks/claude', MAX_HOOK_BYTES, { hook_event_name: 'PostToolUse', session_id: 'large' }],
  ])('takes %s up to %i bytes and no more', async (path, limit, body) => {
    expect((await post(path, JSON.stringify(body).padEnd(limit))).status).toBe(200);
    expect((await post(path, JSON.stringify(body).padEnd(limit + 1))).status).toBe(413);
  });

  it('tells a crowd when to come back, and still serves the other relays', async () => {
    let response: Response;
    let sent = 0;
    do {
      response = await post('crowded/heartbeat', { agent: `agent-${sent}`, status: 'paused' });
      await response.arrayBuffer();
    } while (response.status === 200 && ++sent < 2000);
    expect([response.status, response.headers.get('retry-after')]).toEqual([429, '60']);
    expect((await post('main/heartbeat', { status: 'paused' }, { 'x-agent-name': 'Calm' })).status).toBe(200);
  });
});
