import * as z from 'zod';
import { observationSchema } from '../../domain/observation.ts';
import { hostNewsSchema, offerSchema } from '../../domain/push.ts';
import { oneLine } from '../../domain/text.ts';

/** What `progress-tracker host` serves beside the monitoring API. Its list of connections names this version. */
export const HOST_PROTOCOL = 1;

export const MAX_TYPED_CHARS = 4000;
export const MAX_TASK_CHARS = 150_000;
/** What a host takes that does not state `max_task_chars`. */
export const FIRST_MAX_TASK_CHARS = 12_000;
/** The host fills a batched poll up to this, and carries the rest over to the next. A busy agent takes about 6 KB. */
export const MAX_POLL_BYTES = 5_000_000;

/** How agent CLIs' own commands, shell escapes and file pickers start, and how a flag does. */
export const COMMAND_START = /^[\s\p{Cf}]*[/!#@$&-]/u;

/** Text that is more than one plain line goes in a field of its own, which an older host refuses rather than rewords. */
export function textBody(text: string): { text: string } | { verbatim: string } {
  const isPlain = text === oneLine(text) && text.length <= MAX_TYPED_CHARS && !COMMAND_START.test(text);
  return isPlain ? { text } : { verbatim: text };
}

/** With this, a host takes the hooks that bear the relay's push token, and holds the offers until the next poll. */
const hookOrderSchema = z.object({
  relay: z.string(),
  pushToken: z.string(),
  /** The tracker's address, where it knows it. */
  tracker: z.string().optional(),
  pollIntervalMs: z.number(),
  offers: z.array(offerSchema),
});
export type HookOrder = z.infer<typeof hookOrderSchema>;

export const deliverRequestSchema = z.object({ offer: offerSchema, send: z.boolean() });
export const deliverReplySchema = z.object({ via: z.string().optional() });
export const fileReplySchema = z.object({ line: z.string() });
export const answerReplySchema = z.object({
  outcome: z.enum(['sent', 'gone', 'unreachable', 'skipped']),
  detail: z.string(),
});

export const pollRequestSchema = z.object({
  cursor: z.unknown().optional(),
  /** Agents to read first. */
  priority: z.array(z.string()).default([]),
  /** The caller's clock. Times in the reply are moved onto it. */
  now: z.number().optional(),
  hooks: hookOrderSchema.optional(),
});
export type HostPollRequest = z.infer<typeof pollRequestSchema>;

export const pollReplySchema = z.object({
  agents: z.array(observationSchema),
  cursor: z.unknown(),
  news: hostNewsSchema.optional(),
  /** The CLI that answers on its `judge` route. */
  judge: z.string().max(40).optional(),
});
export type HostPollReply = z.infer<typeof pollReplySchema>;

export const outcomeSchema = z.object({
  success: z.boolean(),
  message: z.string().nullish(),
  /** Whether `task` went with the launch. Only our host says. */
  taskCarried: z.boolean().optional(),
});
export type Outcome = z.infer<typeof outcomeSchema>;
