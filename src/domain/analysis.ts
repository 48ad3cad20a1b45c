import * as z from 'zod';

export const statusSchema = z.enum(['working', 'idle', 'blocked', 'stuck', 'error_loop']);
export type Status = z.infer<typeof statusSchema>;

export const conditionSchema = z.enum([
  'working',
  'done',
  'paused',
  'idle',
  'asking',
  'permission_prompt',
  'unsent_input',
  'auth',
  'quota',
  'rate_limited',
  'api_errors',
  'loop',
  'error_loop',
  'regression',
  'hung',
  'context_low',
  'context_full',
  'minimal_replies',
  'silent',
  'critical_error',
  'memory',
  'exited',
]);
export type Condition = z.infer<typeof conditionSchema>;

/** Below this an analysis is a suspicion: it may draw a reminder or an alert, never an interrupt or a restart. */
export const CONFIDENT = 70;

export const analysisSchema = z
  .object({
    status: statusSchema,
    condition: conditionSchema,
    confidence: z.number().min(0).max(100),
    reason: z.string(),
    evidence: z.array(z.string()),
    recommendation: z.enum(['none', 'remind', 'escalate', 'restart']),
    safeToType: z.boolean(),
  })
  .meta({ id: 'Analysis' });
export type Analysis = z.infer<typeof analysisSchema>;

/** What the policy and the messages need to know of a condition beyond its name. */
export interface Particulars {
  /** The repeated step, the hung command, the question, the dialog or the banner. */
  subject?: string;
  /** What the subject keeps producing: an output or an error line. */
  result?: string;
  /** How many times it has happened in a row. */
  count?: number;
  /** When a limit clears, in Unix milliseconds. */
  resetAt?: number;
  /** The CLI is retrying, or has said it will resume by itself. */
  selfRecovering?: boolean;
  /** It is `done` only for want of a sign that it is not. */
  unconfirmed?: boolean;
  /** A wait has outlasted `waitThreshold`. */
  overdue?: boolean;
}

/** What a detector reports. */
export interface Finding extends Particulars {
  condition: Condition;
  confidence: number;
  reason: string;
  evidence: string[];
  /** When the condition began, where the detector knows better than "when first seen". */
  since?: number;
}

/** Why nothing may be typed. `own_draft` is a message of ours still in the input box. */
export type TypingHazard = 'dialog' | 'draft' | 'own_draft' | 'person' | 'limit_wait' | 'shell' | 'gone' | 'unreadable';

/** An analysis with everything the policy reads beside it. */
export interface Assessment {
  analysis: Analysis;
  particulars: Particulars;
  /** When the condition began. For `idle`, the last progress or new prompt; our own messages never move it. */
  since: number;
  /** The last time anything new was learnt. Absent until progress has been seen: a first sighting is not progress. */
  lastProgressAt?: number;
  /** When the condition would change by time alone, such as a hang's deadline. */
  recheckAt?: number;
  /** A turn or a command is visibly under way. */
  busy: boolean;
  /** Whether the task is finished. `none`: the agent is known never to have been given one. */
  work: 'unfinished' | 'finished' | 'none';
  hazard?: TypingHazard;
  /** The turn was stopped by Escape, a refusal or a quit, and nobody but us has spoken to the agent since. */
  hold?: { by: 'escape' | 'refusal' | 'quit'; at: number };
  /** What is known of our recent messages, by reference. A message not listed has not been seen to arrive. */
  receipts: Record<string, 'delivered' | 'answered'>;
}
