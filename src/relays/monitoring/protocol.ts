import * as z from 'zod';
import { observationSchema } from '../../domain/observation.ts';

/** What `progress-tracker host` serves beside the monitoring API. Its list of connections names this version. */
export const HOST_PROTOCOL = 1;

export const MAX_TYPED_CHARS = 4000;
export const MAX_TASK_CHARS = 12_000;
/** The host fills a batched poll up to this, and carries the rest over to the next. A busy agent takes about 6 KB. */
export const MAX_POLL_BYTES = 5_000_000;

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
