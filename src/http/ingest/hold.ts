import type { Context } from 'hono';
import { type HoldRequest, holdRequest, monitorOf } from '../../operations/monitor.ts';
import { PING, PONG } from '../../relays/monitoring/frames.ts';
import type { AppEnv } from '../auth.ts';
import { heldReply, RELEASED } from './held-reply.ts';

const NORMAL_CLOSURE = 1000;

/** The hook waits here, where waiting is free, on a WebSocket through which the relay's object sleeps. */
export async function holdHook<Value>(
  c: Context<AppEnv>,
  hold: HoldRequest,
  replyFor: (value: Value) => string,
): Promise<Response> {
  const { webSocket: socket } = await monitorOf(c.env, c.req.param('relay') ?? '').fetch(holdRequest(hold));
  if (!socket) return c.json({});
  const reply = Promise.withResolvers<string | undefined>();
  const cancel = (): void => {
    if (socket.readyState === WebSocket.OPEN) socket.close(NORMAL_CLOSURE);
  };
  socket.addEventListener('message', ({ data }) => {
    if (data !== PONG) reply.resolve(replyFor(JSON.parse(String(data)) as Value));
  });
  socket.addEventListener('close', ({ code }) => reply.resolve(code === NORMAL_CLOSURE ? RELEASED : undefined));
  socket.addEventListener('error', () => reply.resolve(undefined));
  socket.accept();
  const keepAlive = (): void => {
    if (socket.readyState === WebSocket.OPEN) socket.send(PING);
  };
  return heldReply(c, { reply: reply.promise.finally(cancel), cancel, keepAlive });
}
