import * as z from 'zod';
import { spendingSchema } from './allowance.ts';
import { analysisSchema, conditionSchema, statusSchema } from './analysis.ts';
import { forecastSchema } from './forecast.ts';
import { incidentConditionSchema, incidentSchema, ladderStepSchema } from './incident.ts';
import { abilitiesSchema } from './observation.ts';
import { pendingSchema } from './pending.ts';
import { placeSchema } from './place.ts';
import { situationSchema } from './situation.ts';
import { usageSchema } from './usage.ts';

/** What the tracker will do next if nothing changes. */
const planSchema = z.object({ step: ladderStepSchema, at: z.number() }).meta({ id: 'Plan' });
export type Plan = z.infer<typeof planSchema>;

const agentSummarySchema = z
  .object({
    name: z.string(),
    status: statusSchema,
    condition: conditionSchema,
    since: z.number(),
    confidence: z.number(),
    reason: z.string(),
    task: z.string().optional(),
    cli: z.string().optional(),
    place: placeSchema.optional(),
    pending: pendingSchema.optional(),
    /** Since the tracker first saw it, counting from the start of its process. */
    usage: usageSchema.optional(),
    /** Its context or usage limits that will run out soon at the present rate. */
    forecasts: z.array(forecastSchema).optional(),
    lastProgressAt: z.number().optional(),
    lastActivity: z.string().optional(),
    incidentId: z.string().optional(),
    next: planSchema.optional(),
    lead: z.boolean(),
    /** Stopped or quit on purpose, or gone with no work left: it raises nothing. */
    stopped: z.boolean(),
    /** How a person stopped it. It is left alone until a person speaks to it again. */
    held: z.enum(['escape', 'refusal', 'quit']).optional(),
    /** It is `done` only for want of a sign that it is not. */
    unconfirmed: z.boolean().optional(),
    /** It has not been given a task. */
    taskless: z.boolean().optional(),
    silenced: z.boolean(),
    /** Its task's restart budget is spent. */
    taskBlocked: z.boolean(),
  })
  .meta({ id: 'AgentSummary' });
export type AgentSummary = z.infer<typeof agentSummarySchema>;

export function needsAttention({ incidentId, stopped, status }: AgentSummary): boolean {
  return incidentId !== undefined || (!stopped && status !== 'working' && status !== 'idle');
}

const recoverySchema = z
  .object({
    id: z.string(),
    at: z.number(),
    by: z.string(),
    trigger: incidentConditionSchema,
    strategy: z.enum(['resume', 'fresh']),
    attempt: z.number(),
    handoff: z.string(),
    outcome: z.enum(['pending', 'recovered', 'failed', 'skipped']),
    detail: z.string().optional(),
  })
  .meta({ id: 'Recovery' });
export type Recovery = z.infer<typeof recoverySchema>;

const healthSchema = z
  .object({ stuck: z.number(), error: z.number(), loop: z.number(), recoveryAttempts: z.number() })
  .meta({ id: 'Health' });
export type Health = z.infer<typeof healthSchema>;

export const agentDetailSchema = agentSummarySchema
  .extend({
    relay: z.string(),
    analysis: analysisSchema,
    /** The latest decision, doing nothing included: its name, and the same in a sentence. */
    decision: z.object({ name: z.string(), text: z.string() }),
    /** The model's last word on this agent, or why the rules were used instead. */
    model: z.object({ at: z.number(), outcome: z.string(), analysis: analysisSchema.optional() }).optional(),
    mode: z.enum(['act', 'observe']),
    /** `remind`, `start` and `stop` are false while they would be refused, and `resume` where it would be a fresh start. */
    can: abilitiesSchema.extend({ remind: z.boolean() }),
    situation: situationSchema,
    incident: incidentSchema.optional(),
    health: healthSchema,
    recoveries: z.array(recoverySchema),
  })
  .meta({ id: 'AgentDetail' });
export type AgentDetail = z.infer<typeof agentDetailSchema>;

const channelFaultSchema = z
  .object({ channel: z.string(), error: z.string(), permanent: z.boolean(), at: z.number() })
  .meta({ id: 'ChannelFault' });
export type ChannelFault = z.infer<typeof channelFaultSchema>;

export const relayStatusSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    /** `unknown` until a relay with no `type` has answered. */
    type: z.string(),
    mode: z.enum(['act', 'observe']),
    /** False before the first poll too. */
    reachable: z.boolean(),
    error: z.string().optional(),
    lastTickAt: z.number().optional(),
    pollIntervalMs: z.number(),
    agents: z.array(agentSummarySchema),
    /** Those not yet resolved. */
    incidents: z.array(incidentSchema),
    channelFaults: z.array(channelFaultSchema),
    /** Actions, alerts and history rows not yet sent. */
    outbox: z.number(),
    spending: spendingSchema.optional(),
    /** The cost of the last tick. */
    lastTick: z.object({ requests: z.number(), rowsWritten: z.number(), stateBytes: z.number() }).optional(),
  })
  .meta({ id: 'RelayStatus' });
export type RelayStatus = z.infer<typeof relayStatusSchema>;

/** A kind of failure that a relay has met, and what ended it. */
export const lessonSchema = z
  .object({
    signature: z.string(),
    condition: conditionSchema,
    subject: z.string().optional(),
    result: z.string().optional(),
    endedBy: ladderStepSchema.optional(),
    /** The first thing that the agent did once it was moving again. */
    wayOut: z.string().optional(),
    count: z.number(),
    lastAt: z.number(),
  })
  .meta({ id: 'Lesson' });
export type Lesson = z.infer<typeof lessonSchema>;
