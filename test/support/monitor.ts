import { createExecutionContext, evictDurableObject, runDurableObjectAlarm, runInDurableObject } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { onTestFinished, vi } from 'vitest';
import { runCron } from '../../src/cron.ts';
import { DAY } from '../../src/domain/duration.ts';
import { app } from '../../src/http/app.ts';
import { MODEL_REPLIES, VERDICT } from './model-replies.ts';

let relays = 0;

export const webhook = (name: string, settings = {}) => ({ name, webhookUrl: `https://${name}.test/`, ...settings });

/**
 * A relay's real object inside workerd, with `fetch` answered here. The clock is set a year ahead, so that no alarm
 * goes off by itself, and `pass` runs each one at the time for which it was armed.
 */
export async function startMonitor(settings: (id: string) => object = () => ({})) {
  const id = `relay${++relays}`;
  const stub = () => env.RELAY_MONITOR.getByName(id);
  const { DB } = env;
  const start = Math.ceil(Date.now() / DAY + 365 + 2 * relays) * DAY;
  vi.useFakeTimers({ toFake: ['Date'], now: start });

  const world = {
    /** Each agent's log. */
    agents: {} as Record<string, () => string[]>,
    /** By the first label of a host's name. Any other answers 200. */
    replies: {} as Record<string, (body) => Response | undefined | Promise<Response | undefined>>,
    requests: [] as { to: string; path: string; at: number; body }[],
    logs: [] as Record<string, string>[],
    alarms: 0,
  };
  function relayReply(path: string) {
    const names = Object.keys(world.agents);
    if (path.endsWith('/connections')) return Response.json(names.map((name) => ({ id: name })));
    return path.endsWith('/logs') ? new Response(world.agents[path.split('/')[4]]().join('\n')) : undefined;
  }
  vi.spyOn(globalThis, 'fetch').mockImplementation(async (url, init) => {
    const { hostname, pathname: path } = new URL(String(url));
    const [to] = hostname.split('.');
    const body = init?.body && JSON.parse(String(init.body));
    world.requests.push({ to, path, at: Date.now() - start, body });
    const reply = (await world.replies[to]?.(body)) ?? (to === 'relay' ? relayReply(path) : undefined);
    return reply ?? Response.json(to === 'model' ? MODEL_REPLIES.claude(JSON.stringify(VERDICT)) : {});
  });
  for (const level of ['log', 'warn', 'error'] as const) {
    vi.spyOn(console, level).mockImplementation((line) => void world.logs.push(JSON.parse(line)));
  }

  const inside = <Value>(work: (state: DurableObjectState) => Value) =>
    runInDurableObject(stub(), (_, state) => work(state));
  let running = 0;
  const configure = (more: object = {}) => {
    const relayServers = [{ id, type: 'monitoring', url: 'https://relay.test' }];
    env.TRACKER_CONFIG = JSON.stringify({ relayServers, alerting: webhook('alerts'), ...settings(id), ...more });
  };
  configure();
  await inside((state) => {
    vi.spyOn(Object.getPrototypeOf(state), 'waitUntil').mockImplementation((work: Promise<unknown>) => {
      running++;
      void work.finally(() => running--);
    });
  });
  onTestFinished(async () => {
    env.DB = DB;
    await DB.exec('DELETE FROM relays; DELETE FROM silences');
    await inside((state) => state.storage.deleteAlarm());
    vi.restoreAllMocks();
    vi.useRealTimers();
  });

  const alarm = () => inside((state) => state.storage.getAlarm());
  async function settle(except = 0) {
    while (running > except) await scheduler.wait(1);
  }

  return Object.assign(world, {
    id,
    start,
    stub,
    inside,
    configure,
    alarm,
    sentTo: (name: string) => world.requests.filter(({ to }) => to === name),
    polls: () => world.requests.filter(({ path }) => path.endsWith('/connections')),
    messages: () => world.requests.filter(({ path }) => path.endsWith('/message')),
    status: async () => (await stub().status()).value,
    evict: () => evictDurableObject(stub()),
    async cron() {
      await runCron(env, Date.now());
      await settle();
    },
    /** `hanging`: how many pieces of work are not to be waited for. */
    async pass(ms: number, hanging = 0) {
      const end = Date.now() + ms;
      for (let at = await alarm(); at !== null && at <= end && Date.now() <= end; at = await alarm()) {
        vi.setSystemTime(Math.max(at, Date.now()));
        world.alarms++;
        await runDurableObjectAlarm(stub());
        await settle(hanging);
      }
      vi.setSystemTime(Math.max(end, Date.now()));
    },
    async api(route: string, body?: object) {
      const [method, path] = route.split(' ');
      const headers = { Authorization: `Bearer ${env.TRACKER_TOKEN}`, 'Content-Type': 'application/json' };
      const init = { method, headers, body: body && JSON.stringify(body) };
      const response = await app.request(path, init, env, createExecutionContext());
      const text = await response.text();
      if (!response.ok) throw new Error(`${route}: ${response.status} ${text}`);
      return text && JSON.parse(text);
    },
    settle,
  });
}

export function breakDatabase() {
  const { DB } = env;
  const down = () => Promise.reject(new Error('storage is down'));
  const statement = { bind: () => statement, all: down, first: down, run: down };
  env.DB = { prepare: () => statement, batch: down };
  return () => {
    env.DB = DB;
  };
}

/** A log that never changes. */
export const stalled = () => ['Edited src/cart.ts'];
