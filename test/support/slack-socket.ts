import { once } from 'node:events';
import { WebSocketServer } from 'ws';
import { startSlack } from './slack.ts';
import { until } from './wait.ts';

/** Slack's Web API with Socket Mode. `refuse` is as for `startSlack`. */
export async function startSlackWithSocket(refuse = (_call) => undefined) {
  const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(sockets, 'listening');
  const acks = new Map();
  let connections = 0;
  let envelopes = 0;
  sockets.on('connection', (socket) => {
    connections++;
    socket.on('message', (data) => acks.set(JSON.parse(String(data)).envelope_id, JSON.parse(String(data))));
    socket.send(JSON.stringify({ type: 'hello' }));
  });
  const opened = () => Response.json({ ok: true, url: `ws://127.0.0.1:${sockets.address().port}` });
  const slack = await startSlack(
    (call) => refuse(call) ?? (call.method === 'apps.connections.open' ? opened() : undefined),
  );
  return {
    ...slack,
    sockets,
    connections: () => connections,
    /** Sends an envelope, and gives what it was acknowledged with. */
    async deliver(type, payload) {
      const id = `envelope-${++envelopes}`;
      [...sockets.clients].at(-1).send(JSON.stringify({ type, envelope_id: id, payload }));
      return (await until(() => acks.get(id), 'an acknowledgement')).payload;
    },
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      sockets.close();
      await slack.close();
    },
  };
}
