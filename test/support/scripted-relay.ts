import { startServer } from './loopback.ts';

/** A monitoring API on loopback. Each agent's log is whatever its function returns when asked. */
export async function startScriptedRelay(logs: Record<string, () => string[]>, startedAt = Date.now()) {
  const names = Object.keys(logs);
  const orders: { agent: string; route: string; body: Record<string, string> }[] = [];
  const runs = names.map(() => ({ startedAt, running: true }));

  const server = await startServer(({ path, body }) => {
    const [, collection, key = '', route = ''] = /^\/api\/monitoring\/(\w+)(?:\/([^/]+)\/(\w+))?$/.exec(path) ?? [];
    if (collection === 'connections' && !key) {
      const all = runs.map((run, index) => ({
        id: `${index}-${run.startedAt}`,
        agent_name: names[index],
        status: 'active',
        created_at: run.startedAt,
      }));
      return { connections: all.filter((_, index) => runs[index].running) };
    }
    if (route === 'logs') return new Response(`${logs[names[Number.parseInt(key, 10)]]().join('\n')}\n`);
    const agent = decodeURIComponent(key);
    if (collection !== 'agents' || !names.includes(agent)) return new Response('Not found', { status: 404 });
    const order = JSON.parse(body);
    orders.push({ agent, route, body: order });
    if (route === 'action') runs[names.indexOf(agent)] = { startedAt: Date.now(), running: order.action !== 'stop' };
    return { success: true, message: 'ok' };
  });
  return { ...server, orders };
}

/** A log that gains `next()` each time it is read. */
export function growing(first: string[], next: (count: number) => string[]) {
  const lines = [...first];
  let count = 0;
  return () => {
    lines.push(...next(count++));
    return lines.slice(-100);
  };
}

/** A log with something new on every read. */
export function busy() {
  const word = (count: number) => count.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)]);
  return growing([], (count) => [`Edited src/${word(count * 7919 + 4000)}/${word(count * 104729 + 9000)}.ts`]);
}
