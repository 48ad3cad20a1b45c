import * as z from 'zod';
import { observationSchema } from '../../domain/observation.ts';
import { oneLine } from '../../domain/text.ts';

/** What `progress-tracker host` serves beside the monitoring API. Its list of connections names this version. */
export const HOST_PROTOCOL = 1;

export const MAX_TYPED_CHARS = 4000;
export const MAX_TASK_CHARS = 12_000;
/** The host fills a batched poll up to this, and carries the rest over to the next. A busy agent takes about 6 KB. */
export const MAX_POLL_BYTES = 5_000_000;

/** How agent CLIs' own commands, shell escapes and file pickers start, and how a flag does. */
export const COMMAND_START = /^[\s\p{Cf}]*[/!#@$&-]/u;

/** Text that is more than one plain line goes in a field of its own, which an older host refuses rather than rewords. */
export function textBody(text: string): { text: string } | { verbatim: string } {
  const isPlain = text === oneLine(text) && text.length <= MAX_TYPED_CHARS && !COMMAND_START.test(text);
  return isPlain ? { text } : { verbatim: text };
}

export const pollRequestSchema = z.object({
  cursor: z.unknown().optional(),
  /** Agents to read first. */
  priority: z.array(z.string()).default([]),
  /** The caller's clock. Times in the reply are moved onto it. */
  now: z.number().optional(),
});
export type HostPollRequest = z.infer<typeof pollRequestSchema>;

export const pollReplySchema = z.object({ agents: z.array(observationSchema), cursor: z.unknown() });
export type HostPollReply = z.infer<typeof pollReplySchema>;

export const outcomeSchema = z.object({
  success: z.boolean(),
  message: z.string().nullish(),
  /** Whether `task` went with the launch. Only our host says. */
  taskCarried: z.boolean().optional(),
});
export type Outcome = z.infer<typeof outcomeSchema>;
