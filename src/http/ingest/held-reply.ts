import type { Context } from 'hono';
import { stream } from 'hono/streaming';
import { SECOND } from '../../domain/duration.ts';

const KEEP_ALIVE_MS = 10 * SECOND;

/** The reply that ends a wait with nothing to say. One that ends without any is tried again. */
export const RELEASED = '{}';

export function reminderReply(text: string): string {
  return `reminder: ${text}`;
}

export interface Wait {
  /** Undefined if the wait was cut short, as by a restart. */
  reply: Promise<string | undefined>;
  /** The hook has gone. */
  cancel(): void;
  /** It is still there. */
  keepAlive?(): void;
}

/** Holds a hook's request open. Spaces go first, so that no proxy takes it for dead and a hang-up is noticed. */
export function heldReply(c: Context, wait: Wait): Response {
  // A compressor would hold the spaces back.
  c.header('Content-Encoding', 'identity');
  c.header('Content-Type', 'text/plain; charset=utf-8');
  return stream(c, async (body) => {
    const cancelled = Promise.withResolvers<undefined>();
    body.onAbort(() => {
      wait.cancel();
      cancelled.resolve(undefined);
    });
    const timer = setInterval(() => void body.write(' ').then(() => wait.keepAlive?.()), KEEP_ALIVE_MS);
    await body.write(' ');
    const reply = await Promise.race([wait.reply, cancelled.promise]);
    clearInterval(timer);
    if (reply !== undefined) await body.write(reply);
  });
}
