import * as z from 'zod';
import { conditionSchema } from './analysis.ts';
import { situationSchema } from './situation.ts';

export const severitySchema = z.enum(['info', 'warning', 'critical']);
export type Severity = z.infer<typeof severitySchema>;

/** An agent's condition, or `unreachable` for a whole relay, or `manual` when a person raised it. */
export const incidentConditionSchema = z.enum([...conditionSchema.options, 'unreachable', 'manual']);
export type IncidentCondition = z.infer<typeof incidentConditionSchema>;

export const incidentStateSchema = z.enum(['open', 'escalated', 'acknowledged', 'resolved']);

const resolutionSchema = z.enum(['recovered', 'finished', 'stopped', 'merged', 'closed', 'removed']);
export type Resolution = z.infer<typeof resolutionSchema>;

export const ladderStepSchema = z.enum(['remind', 'interrupt', 'escalate', 'restart']);
export type LadderStep = z.infer<typeof ladderStepSchema>;

export const incidentSchema = z
  .object({
    /** Safe in a URL, and unique across relays. It is also the alerts' stable key. */
    id: z.string(),
    relay: z.string(),
    /** Null when the cause is the relay's or is shared. */
    agent: z.string().nullable(),
    /** Those whom it still affects; once it is resolved, all whom it did. */
    agents: z.array(z.string()),
    condition: incidentConditionSchema,
    severity: severitySchema,
    state: incidentStateSchema,
    reason: z.string(),
    evidence: z.array(z.string()),
    task: z.string().optional(),
    /** When the trouble began; `openedAt` is when it was noticed. */
    since: z.number(),
    openedAt: z.number(),
    /** When its present condition or question began, if it opened with another. */
    changedAt: z.number().optional(),
    escalatedAt: z.number().optional(),
    acknowledgedAt: z.number().optional(),
    acknowledgedBy: z.string().optional(),
    resolvedAt: z.number().optional(),
    resolution: resolutionSchema.optional(),
    /** The last step taken before a recovery. */
    endedBy: ladderStepSchema.optional(),
    tried: z.array(z.object({ at: z.number(), step: ladderStepSchema, text: z.string() })),
    /** A person marked it as a false alarm. Kept in history only. */
    falseAlarm: z.boolean().optional(),
  })
  .meta({ id: 'Incident' });
export type Incident = z.infer<typeof incidentSchema>;

/** The text kept with an incident. */
export const incidentContextSchema = situationSchema
  .extend({ handoff: z.string().optional() })
  .meta({ id: 'IncidentContext' });
export type IncidentContext = z.infer<typeof incidentContextSchema>;

export const silenceSchema = z
  .object({
    id: z.string(),
    /** An absent matcher matches everything. `agent` may hold `*`. */
    relay: z.string().optional(),
    agent: z.string().optional(),
    condition: incidentConditionSchema.optional(),
    reason: z.string().optional(),
    createdBy: z.string(),
    createdAt: z.number(),
    expiresAt: z.number(),
  })
  .meta({ id: 'Silence' });
export type Silence = z.infer<typeof silenceSchema>;
