import * as z from 'zod';
import { agentEventSchema } from './observation.ts';
import { pendingSchema } from './pending.ts';

/** What one hook reports, whether it came straight to the tracker or in a host's batch. */
export const hookPushSchema = z.object({
  agent: z.string().optional(),
  sessionId: z.string().optional(),
  cli: z.string().optional(),
  /** Names the agent when nothing else does. */
  cwd: z.string().optional(),
  events: z.array(agentEventSchema).optional(),
  /** The dialog that it opens. It is answerable while its hook is held. */
  dialog: pendingSchema.optional(),
  /** A held dialog that has been answered. */
  closes: z.string().optional(),
  /** A held dialog whose hook has gone, which leaves it to the terminal. */
  abandons: z.string().optional(),
});
export type HookPush = z.infer<typeof hookPushSchema>;

/** A message for a channel that types nothing. A host sends each id at most once. */
export const offerSchema = z.object({
  id: z.string(),
  agent: z.string(),
  sessionId: z.string().optional(),
  text: z.string(),
  from: z.enum(['tracker', 'person']),
  /** It is about a rest, so it is void once the agent has been prompted. */
  whileIdle: z.boolean().optional(),
});
export type Offer = z.infer<typeof offerSchema>;

/** What a host's poll tells beside its agents. */
export const hostNewsSchema = z.object({
  pushes: z.array(hookPushSchema),
  /** The latest offers that went, and by which channel. */
  handed: z.array(z.object({ id: z.string(), via: z.string() })),
});
export type HostNews = z.infer<typeof hostNewsSchema>;
