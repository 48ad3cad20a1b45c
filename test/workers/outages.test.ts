import { createExecutionContext } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { beforeAll, describe, expect, it } from 'vitest';
import { writeHistory } from '../../src/history/write.ts';
import { app } from '../../src/http/app.ts';
import { anIncident } from '../support/alerts.ts';
import { action, span } from '../support/history-records.ts';

const down = () => Promise.reject(new Error('storage is down'));
const statement = { bind: () => statement, all: down, first: down, run: down };
const BROKEN_DB = { prepare: () => statement, batch: down };

const answer = (value: unknown) => async () => ({ ok: true, value });
const incident = anIncident({ id: 'main~1', relay: 'main', state: 'escalated' });
const healthy = {
  wake: async () => ({ ticking: true }),
  status: answer({ id: 'main', reachable: true, agents: [], incidents: [incident] }),
  agent: answer({ relay: 'main', name: 'Frontend', condition: 'idle' }),
};

/** The app with stand-ins for the parts that are to fail. Every relay not in `monitors` answers as healthy. */
async function call(route: string, { monitors = {}, body = undefined, ...bindings } = {}) {
  const [method, path] = route.split(' ');
  const settings = {
    ...env,
    TRACKER_CONFIG: JSON.stringify({ relayServers: [{ id: 'main' }, { id: 'broken' }, { id: 'slow' }] }),
    RELAY_MONITOR: { getByName: (id: string) => ({ ...healthy, ...monitors[id] }) },
    ...bindings,
  };
  const headers = { Authorization: `Bearer ${settings.TRACKER_TOKEN}` };
  const response = await app.request(path, { method, headers, body: body && JSON.stringify(body) }, settings);
  return { httpStatus: response.status, ...(await response.json()) };
}

describe('while a monitor is down', () => {
  beforeAll(() => writeHistory(env.DB, [span(Date.now() - 1000, null, { condition: 'loop' }), action({ id: 'a' })]));

  it('the status lists its relay as unreachable, and the others as they are', async () => {
    const slow = () => new Promise(() => {});
    const { relays } = await call('GET /api/status', {
      monitors: { broken: { status: down }, slow: { status: slow } },
    });
    expect(relays).toMatchObject([
      { id: 'main', reachable: true },
      { id: 'broken', reachable: false, error: expect.stringContaining('storage is down') },
      { id: 'slow', reachable: false, error: expect.stringContaining('5 s') },
    ]);
  });

  it('an agent is shown from history, and one with no history is not called unknown', async () => {
    const monitors = { main: { agent: down } };
    expect(await call('GET /api/relays/main/agents/Frontend', { monitors })).toMatchObject({
      live: false,
      condition: 'loop',
      actions: [{ id: 'a' }],
      warnings: [expect.stringContaining('down or busy')],
    });
    expect((await call('GET /api/relays/main/agents/Other', { monitors })).httpStatus).toBe(503);
  });
});

describe('while the database is down', () => {
  const warnings = [expect.stringContaining('storage is down')];

  it('the status, the agent and the unresolved incidents are still given, with a warning', async () => {
    const get = (path: string) => call(`GET /api/${path}`, { DB: BROKEN_DB });
    expect(await get('status')).toMatchObject({ relays: { length: 3 }, warnings });
    expect(await get('relays/main/agents/Frontend')).toMatchObject({ live: true, condition: 'idle', warnings });
    expect(await get('incidents?relay=main')).toMatchObject({ incidents: [{ id: 'main~1' }], warnings });
    expect(await get('incidents?state=resolved')).toMatchObject({ incidents: [], warnings });
    expect(await get('incidents/main~1')).toMatchObject({ incident: { id: 'main~1' }, warnings });
  });

  it('the dashboard does not call the fleet empty or quiet', async () => {
    const settings = { ...env, TRACKER_CONFIG: '{}', DB: BROKEN_DB };
    const login = await app.request(`/login?token=${env.TRACKER_TOKEN}`, {}, settings, createExecutionContext());
    const page = await (
      await app.request('/', { headers: { Cookie: login.headers.get('Set-Cookie') } }, settings)
    ).text();
    expect(page).toContain('<h1>Part of the fleet cannot be seen</h1>');
    expect(page).not.toContain('Add your first relay');
  });

  it('the status does not wait for ever on one that hangs', async () => {
    const hanging = { bind: () => hanging, all: () => new Promise(() => {}) };
    expect(await call('GET /api/status', { DB: { prepare: () => hanging } })).toMatchObject({
      relays: { length: 3 },
      warnings: [expect.stringContaining('did not answer')],
    });
  });

  it.each(['GET /api/analytics', 'GET /api/actions', 'GET /api/relays/stored', 'DELETE /api/relays/stored'])(
    '%s says so',
    async (route) => {
      expect(await call(route, { DB: BROKEN_DB })).toMatchObject({ httpStatus: 503, error: { message: warnings[0] } });
    },
  );
});

describe('a command that was not carried out', () => {
  it.each([
    ['skipped', 409],
    ['failed', 502],
  ])('is an error when it was %s', async (outcome, httpStatus) => {
    const monitors = { main: { command: answer({ action: { type: 'remind', outcome, detail: 'a dialog is open' } }) } };
    expect(await call('POST /api/relays/main/agents/Frontend/remind', { monitors })).toMatchObject({
      httpStatus,
      error: { code: outcome, message: expect.stringContaining('a dialog is open') },
      action: { outcome },
    });
  });
});

describe('a bad configuration', () => {
  it('is explained to the holder of a token, and leaves /health up', async () => {
    const TRACKER_CONFIG = '{"idleTreshold": "5m"}';
    expect(await call('GET /api/status', { TRACKER_CONFIG })).toMatchObject({
      httpStatus: 500,
      error: { code: 'bad_config', message: expect.stringContaining('did you mean "idleThreshold"') },
    });
    expect(await call('GET /api/check', { TRACKER_CONFIG })).toMatchObject({ httpStatus: 200, ok: false });
    expect((await call('GET /health', { TRACKER_CONFIG })).httpStatus).toBe(200);
  });
});

describe('a stored relay', () => {
  it('survives a new encryption key, and after a lost one can be replaced', async () => {
    const body = { id: 'kept', type: 'push', name: 'Kept' };
    await call('POST /api/relays', { body });
    expect((await call('GET /api/relays/kept', { TRACKER_ENCRYPTION_KEY: 'added later' })).relay.name).toBe('Kept');

    const rotated = { TRACKER_TOKEN: 'rotated' };
    const { relays } = await call('GET /api/status', rotated);
    expect(relays.at(-1)).toMatchObject({ id: 'kept', error: expect.stringContaining('cannot be decrypted') });
    expect((await call('PATCH /api/relays/kept', { ...rotated, body: {} })).httpStatus).toBe(409);
    expect((await call('PUT /api/relays/kept', { ...rotated, body })).relay.name).toBe('Kept');
  });
});
