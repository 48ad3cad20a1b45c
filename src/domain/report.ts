import * as z from 'zod';
import { isRest, spanSchema } from './history.ts';
import { placeSchema } from './place.ts';
import { usageSchema } from './usage.ts';
import { taskSchema } from './work.ts';

const workSchema = z
  .object({
    /** Those that were finished, or ended with no word either way. */
    tasksDone: z.number(),
    commits: z.number(),
    workingMs: z.number(),
    /** Waiting for a person, or for a limit to reset. */
    blockedMs: z.number(),
    /** The part of `blockedMs` that waited for a person. */
    waitingMs: z.number(),
    stuckMs: z.number(),
    /** At its prompt with work left. */
    idleMs: z.number(),
    /** The agents' tokens, at what they would cost through the API. */
    usage: usageSchema,
    /** The cost of the tokens whose price is known, for when `usage.costUsd` is null. */
    knownCostUsd: z.number(),
    /** What the tracker did unasked, and what its own model calls cost. */
    tracker: z.object({
      reminders: z.number(),
      interrupts: z.number(),
      restarts: z.number(),
      alerts: z.number(),
      costUsd: z.number(),
    }),
  })
  .meta({ id: 'Work' });
export type Work = z.infer<typeof workSchema>;

const agentWorkSchema = workSchema.extend({
  relay: z.string(),
  name: z.string(),
  cli: z.string().optional(),
  place: placeSchema.optional(),
  /** How it stood at the end of the period. Absent if it was not being watched. */
  state: spanSchema.pick({ condition: true, status: true, reason: true, resting: true, from: true }).optional(),
  /** The latest of those that the period touches, newest first. */
  tasks: z.array(taskSchema),
});
export type AgentWork = z.infer<typeof agentWorkSchema>;

export const reportSchema = z
  .object({
    since: z.number(),
    until: z.number(),
    totals: workSchema,
    /** `listed` is false for the relays of a large fleet whose agents are left out: ask for each with `relay`. */
    relays: z.array(workSchema.extend({ relay: z.string(), listed: z.boolean() })),
    projects: z.array(workSchema.extend({ project: z.string().nullable() })),
    /** Those in trouble first, then those that lost the most time. */
    agents: z.array(agentWorkSchema),
  })
  .meta({ id: 'Report' });
export type Report = z.infer<typeof reportSchema>;

export function lostMs({ blockedMs, stuckMs, idleMs }: Work): number {
  return blockedMs + stuckMs + idleMs;
}

export function isInTrouble({ state }: AgentWork): boolean {
  return state !== undefined && state.status !== 'working' && !isRest(state);
}

/** It did nothing in the period, and nothing is wrong with it. */
export function wasAtRest(agent: AgentWork): boolean {
  return agent.tasks.length + agent.workingMs + lostMs(agent) + agent.usage.outputTokens === 0;
}
