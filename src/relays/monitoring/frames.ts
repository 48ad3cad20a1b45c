import * as z from 'zod';
import { parseJson } from '../../domain/json.ts';
import { hookPushSchema } from '../../domain/push.ts';

/** The runtime answers a ping by itself, so the Durable Object sleeps through it. */
export const PING = 'ping';
export const PONG = 'pong';
export const PING_INTERVAL_MS = 20_000;

/** From a host: poll now. A hook that has opened a dialog comes along, since a poll of many agents takes seconds. */
export const newsFrameSchema = z.object({ news: z.object({ opened: hookPushSchema.optional() }) });
export type NewsFrame = z.infer<typeof newsFrameSchema>;

/** The close code for a host whose place another has taken. */
export const REPLACED = 4000;

/** JSON can spend six bytes on a character, and a WebSocket message must stay under 1 MiB. */
const MAX_FRAME_CHARS = 128 * 1024;

/** One HTTP request, from the tracker to the host. */
export const requestFrameSchema = z.object({
  id: z.string(),
  method: z.enum(['GET', 'POST']),
  path: z.string().startsWith('/'),
  body: z.string().optional(),
});
export type RequestFrame = z.infer<typeof requestFrameSchema>;

/** One part of the reply's body. The parts come in order. */
export const replyFrameSchema = z.object({
  id: z.string(),
  status: z.number().int().min(200).max(599),
  contentType: z.string().regex(/^[ -~]*$/),
  part: z.string(),
  last: z.boolean(),
});
export type ReplyFrame = z.infer<typeof replyFrameSchema>;

export function replyFrames(head: Omit<ReplyFrame, 'part' | 'last'>, body: string): string[] {
  const count = Math.max(1, Math.ceil(body.length / MAX_FRAME_CHARS));
  return Array.from({ length: count }, (_, index) => {
    const part = body.slice(index * MAX_FRAME_CHARS, (index + 1) * MAX_FRAME_CHARS);
    return JSON.stringify({ ...head, part, last: index === count - 1 } satisfies ReplyFrame);
  });
}

export function readFrame<Frame>(schema: z.ZodType<Frame>, text: string): Frame | undefined {
  return schema.safeParse(parseJson(text)).data;
}
