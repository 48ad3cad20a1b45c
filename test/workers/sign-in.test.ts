import { createExecutionContext } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { app } from '../../src/http/app.ts';

const down = () => Promise.reject(new Error('storage is down'));
const statement = { bind: () => statement, all: down, first: down, run: down };
const DOWN = { DB: { prepare: () => statement, batch: down } };

const send = (path, init = {}, bindings = {}) =>
  app.request(path, init, { ...env, TRACKER_CONFIG: '{}', ...bindings }, createExecutionContext());
const tryToken = (token, address, bindings = {}) =>
  send('/login', { method: 'POST', body: `token=${token}`, headers: { 'CF-Connecting-IP': address } }, bindings);
const skip = (minutes) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + minutes * 60_000 });

async function signIn(bindings = {}) {
  const Cookie = (await tryToken(env.TRACKER_TOKEN, '192.0.2.1', bindings)).headers.get('Set-Cookie').split(';')[0];
  const read = (during = {}) => send('/', { headers: { Cookie } }, during);
  const [, csrf] = /name="csrf" value="([^"]+)"/.exec(await (await read(bindings)).text());
  const post = (path, during = {}) =>
    send(path, { method: 'POST', headers: { Cookie }, body: `csrf=${csrf}&relay=none&duration=1h` }, during);
  return { read, post, id: /"nonce":"([^"]+)"/.exec(decodeURIComponent(Cookie))[1] };
}

afterEach(() => void vi.useRealTimers());

describe('signing out', () => {
  it('stops a copy of the cookie from reading and acting, and leaves other sessions', async () => {
    const [copy, other] = [await signIn(), await signIn()];
    expect((await copy.post('/logout')).status).toBe(303);
    expect((await copy.read()).headers.get('Location')).toBe('/login');
    expect((await copy.post('/actions/silence')).status).toBe(401);
    expect((await copy.read(DOWN)).status).toBe(302);
    expect((await other.read()).status).toBe(200);
    expect(await env.DB.prepare('SELECT id FROM ended_sessions').first('id')).toBe(copy.id);
  });

  it('on another instance of the Worker counts at once', async () => {
    const copy = await signIn();
    await env.DB.prepare('INSERT INTO ended_sessions VALUES (?, 9e15)').bind(copy.id).run();
    expect((await copy.read()).status).toBe(302);
  });
});

describe('while the database is down', () => {
  it('a person can sign in, and is told that signing out was only partly done', async () => {
    const session = await signIn(DOWN);
    expect(await (await session.post('/logout', DOWN)).text()).toContain('a copy of its cookie may still work');
    expect((await session.read()).status).toBe(302);
  });

  it('a session in use goes on, and one that was not must sign in again or wait', async () => {
    const [used, unused] = [await signIn(), await signIn()];
    skip(600);
    await used.read();
    expect((await used.read(DOWN)).status).toBe(200);
    const refused = await unused.read(DOWN);
    expect([refused.status, await refused.text()]).toEqual([503, expect.stringContaining('Sign in again')]);
    expect((await unused.post('/actions/silence', DOWN)).status).toBe(503);
    expect((await unused.read()).status).toBe(200);
  });
});

describe('wrong tokens', () => {
  it.each([
    ['up', '192.0.2.7', '192.0.2.7', {}],
    ['down', '192.0.2.8', '192.0.2.8', DOWN],
    ['up', '2001:db8::1', '2001:db8:0:0:5::2', {}],
  ])('with the database %s, shut %s out for ten minutes after ten', async (_, address, again, bindings) => {
    const tries = await Promise.all(Array.from({ length: 14 }, () => tryToken('wrong', address, bindings)));
    expect(tries.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), ...Array(4).fill(429)]);
    const refused = await tryToken(env.TRACKER_TOKEN, again, bindings);
    expect([refused.status, refused.headers.get('Set-Cookie')]).toEqual([429, null]);
    expect(Number(refused.headers.get('Retry-After'))).toBeGreaterThan(0);
    expect((await tryToken(env.TRACKER_TOKEN, '192.0.2.99', bindings)).status).toBe(303);
    skip(11);
    expect((await tryToken(env.TRACKER_TOKEN, address, bindings)).status).toBe(303);
  });

  it('are counted across instances of the Worker', async () => {
    await tryToken('wrong', '192.0.2.20');
    await env.DB.exec('UPDATE sign_in_failures SET count = 10');
    expect((await tryToken(env.TRACKER_TOKEN, '192.0.2.20')).status).toBe(429);
  });
});
