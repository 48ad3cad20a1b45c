import { createExecutionContext, listDurableObjectIds, waitOnExecutionContext } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { app } from '../../src/http/app.ts';

const TOKENS = {
  admin: 'admin-token',
  read: 'read-token',
  push: 'push-token',
  otherPush: 'other-push',
  host: 'host-key',
};
const SETTINGS = {
  TRACKER_TOKEN: TOKENS.admin,
  TRACKER_READ_TOKEN: TOKENS.read,
  SLACK_SIGNING_SECRET: 'signing-secret',
  TRACKER_CONFIG: JSON.stringify({
    relayServers: [
      { id: 'main', pushToken: TOKENS.push, apiKey: TOKENS.host },
      { id: 'other', type: 'push', pushToken: TOKENS.otherPush },
      { id: 'derived', type: 'push' },
    ],
  }),
};

/** Taken from the app itself, so that a new route is tried without anyone listing it. */
const ROUTES = [...new Set(app.routes.filter(({ method }) => method !== 'ALL').map((r) => `${r.method} ${r.path}`))];
const PUBLIC = /^(GET \/health|GET \/login|GET \/assets\/.*)$/;

function allowedTokens(route: string) {
  if (/\/(heartbeat|poll|hooks\/:cli)$/.test(route)) return ['admin', 'push'];
  if (route.endsWith('/connect')) return ['admin', 'host'];
  if (route.endsWith(' /mcp')) return ['admin', 'read'];
  if (!/ \/(api\/|metrics)/.test(route)) return [];
  return route.startsWith('GET') && !/\/(check|push-token|webhook-secret)$/.test(route) ? ['admin', 'read'] : ['admin'];
}

let sent = 0;

async function send(route: string, init: RequestInit = {}, settings: object = {}) {
  const [method, pattern] = route.split(' ');
  const path = pattern.replace(':relay', 'main').replace(':cli', 'claude').replace(/:\w+/g, 'nobody');
  const context = createExecutionContext();
  const bindings = { ...env, ...SETTINGS, ...settings };
  // Each comes from an address of its own, so that the wrong tokens tried here shut nobody out.
  const headers = { 'CF-Connecting-IP': `10.0.${++sent >> 8}.${sent & 255}`, ...init.headers };
  const response = await app.request(`https://tracker.example${path}`, { method, ...init, headers }, bindings, context);
  await waitOnExecutionContext(context);
  return response;
}

const bearer = (token: string) => ({ headers: { Authorization: `Bearer ${token}` } });

function isRefusal(response: Response) {
  return [401, 403].includes(response.status) || /^\/login\b/.test(response.headers.get('Location') ?? '');
}

async function signIn(token: string) {
  const cookie = (await send(`GET /login?token=${token}`)).headers.get('Set-Cookie') ?? '';
  const headers = { Cookie: cookie.split(';')[0] };
  const page = await (await send('GET /silences', { headers })).text();
  return { cookie, headers, page, csrf: /name="csrf" value="([^"]+)"/.exec(page)?.[1] ?? '' };
}

afterEach(() => void vi.useRealTimers());

describe('every route', () => {
  it('is found, whichever module adds it', () => {
    const some = ['GET /', 'GET /metrics', 'POST /slack/commands', 'POST /api/relays/:relay/heartbeat'];
    expect(ROUTES).toEqual(expect.arrayContaining(some));
  });

  it.each(ROUTES.filter((route) => !PUBLIC.test(route)))('%s takes only the tokens meant for it', async (route) => {
    const accepted = [];
    for (const [name, token] of Object.entries({ none: '', wrong: 'wrong', ...TOKENS })) {
      if (!isRefusal(await send(route, token ? bearer(token) : {}))) accepted.push(name);
    }
    expect(accepted).toEqual(allowedTokens(route));
  });

  it.each([undefined, '', ' '])('but /health refuses when TRACKER_TOKEN is %j', async (TRACKER_TOKEN) => {
    const open = [];
    for (const route of ROUTES) {
      const response = await send(route, bearer(TOKENS.read), { TRACKER_TOKEN });
      if ((await response.json()).error?.code !== 'no_token') open.push(route);
    }
    expect(open).toEqual(['GET /health']);
  });

  it('of the API is in the OpenAPI document', async () => {
    const { paths } = await (await send('GET /api/openapi.json', bearer(TOKENS.read))).json();
    const described = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/{(\w+)}/g, ':$1')}`),
    );
    const served = ROUTES.filter((route) => / \/(api\/|metrics|health)/.test(route) && !route.endsWith('/connect'));
    expect(described.sort()).toEqual(served.sort());
  });

  it('creates no object for a relay that does not exist', async () => {
    for (const route of ROUTES.filter((each) => /^\w+ \/api\/.*:(relay|id)/.test(each))) {
      const response = await send(route.replace(':relay', 'ghost').replace(':id', 'ghost~1'), bearer(TOKENS.admin));
      // These two need a body, which is checked first.
      expect([route, response.status]).toEqual([route, /\/(answer|message)$/.test(route) ? 400 : 404]);
    }
    const ids = (await listDurableObjectIds(env.RELAY_MONITOR)).map(String);
    expect(ids).not.toContain(String(env.RELAY_MONITOR.idFromName('ghost')));
  });
});

it.each([
  ['dashboard.js', 'function localise('],
  ['dashboard.css', '.tone-working {'],
  ['icon.svg', '<svg'],
])('serves %s as it is written', async (name, part) => {
  expect(await (await send(`GET /assets/${name}`)).text()).toContain(part);
});

describe('tokens', () => {
  it('for pushing are derived for each relay, and work on no other', async () => {
    const { token } = await (await send('GET /api/relays/derived/push-token', bearer(TOKENS.admin))).json();
    expect(isRefusal(await send('POST /api/relays/derived/heartbeat', bearer(token)))).toBe(false);
    expect((await send('POST /api/relays/other/heartbeat', bearer(token))).status).toBe(401);
  });

  it('work when the secret was saved with a newline', async () => {
    const response = await send('GET /api/silences', bearer(TOKENS.admin), { TRACKER_TOKEN: `${TOKENS.admin}\n` });
    expect(response.status).toBe(200);
  });
});

describe('a session', () => {
  const actions = ROUTES.filter((route) => route.startsWith('POST /actions/'));

  it('lives in a locked-down cookie that does not hold the token', async () => {
    const { cookie } = await signIn(TOKENS.admin);
    expect(cookie).toMatch(/^__Host-tracker=.*HttpOnly; Secure; SameSite=Lax/);
    expect(decodeURIComponent(cookie)).not.toContain(TOKENS.admin);
  });

  it.each(['wrong', TOKENS.push, TOKENS.host, ''])('is not begun by the token %j', async (token) => {
    const response = await send(`GET /login?token=${token}`);
    expect([response.status, response.headers.get('Set-Cookie')]).toEqual([401, null]);
  });

  it('ends when it is altered, grows old, or its token changes', async () => {
    const { headers } = await signIn(TOKENS.read);
    expect((await send('GET /silences', { headers })).status).toBe(200);
    const altered = { Cookie: headers.Cookie.replace('expiresAt%22%3A', 'expiresAt%22%3A9') };
    expect(isRefusal(await send('GET /silences', { headers: altered }))).toBe(true);
    expect(isRefusal(await send('GET /silences', { headers }, { TRACKER_READ_TOKEN: 'new' }))).toBe(true);
    expect(isRefusal(await send('GET /silences', { headers }, { TRACKER_TOKEN: 'new' }))).toBe(true);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31 * 86_400_000 });
    expect(isRefusal(await send('GET /silences', { headers }))).toBe(true);
  });

  it('does not open the API', async () => {
    expect((await send('GET /api/status', { headers: (await signIn(TOKENS.admin)).headers })).status).toBe(401);
  });

  it('acts only through its own forms, sent from this site', async () => {
    const [{ headers, csrf }, other] = [await signIn(TOKENS.admin), await signIn(TOKENS.admin)];
    for (const route of actions) {
      const statusOf = async (body: string, extra = {}) =>
        (await send(route, { headers: { ...headers, ...extra }, body })).status;
      expect(await statusOf('')).toBe(403);
      expect(await statusOf(`csrf=${other.csrf}`)).toBe(403);
      expect(await statusOf(`csrf=${csrf}`, { 'Sec-Fetch-Site': 'same-site' })).toBe(403);
      expect(await statusOf(`csrf=${csrf}`, { Origin: 'https://other.example' })).toBe(403);
      expect(await statusOf(`csrf=${csrf}`, { Origin: 'https://tracker.example' })).toBe(400);
    }
  });

  it('that only reads is shown no controls, and can use none', async () => {
    const { headers, csrf, page } = await signIn(TOKENS.read);
    expect(page).not.toContain('/actions/');
    expect((await signIn(TOKENS.admin)).page).toContain('/actions/silence');
    for (const route of actions) expect((await send(route, { headers, body: `csrf=${csrf}` })).status).toBe(403);
  });

  it('gets pages that may load nothing from elsewhere, and are not cached', async () => {
    const { headers } = await send('GET /silences', { headers: (await signIn(TOKENS.read)).headers });
    expect(headers.get('Content-Security-Policy')).toContain("default-src 'none'");
    expect(headers.get('Content-Security-Policy')).not.toMatch(/unsafe|\*|https?:/);
    expect(headers.get('Cache-Control')).toBe('no-store');
  });
});
