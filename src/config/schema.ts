import * as z from 'zod';
import { planSchema } from '../domain/allowance.ts';
import { conditionSchema } from '../domain/analysis.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../domain/duration.ts';
import { timeZoneSchema } from '../domain/zone.ts';
import { channelSchema } from './channel.ts';
import { durationSchema } from './duration.ts';
import { exactUrlSchema, urlSchema } from './url.ts';

const count = (min: number, max: number): z.ZodNumber => z.number().int().min(min).max(max);
/** 0 is no limit. */
const dollars = z.number().min(0);
const text = z.string().min(1);

/** Unset here means inherited: agent, then relay, then the top level, then the default. */
const thresholdsSchema = z
  .strictObject({
    mode: z.enum(['act', 'observe']),
    idleThreshold: durationSchema,
    escalationThreshold: durationSchema,
    responseTimeout: durationSchema,
    recoveryWindow: durationSchema,
    hungThreshold: durationSchema,
    commandThreshold: durationSchema,
    waitThreshold: durationSchema,
    dialogThreshold: durationSchema,
    heartbeatStale: durationSchema,
    errorLoopThreshold: count(2, 40),
    loopThreshold: count(2, 40),
    loopWindow: count(2, 40),
    loopSimilarity: z.number().min(0.5).max(1),
    contextLowPercent: z.number().min(0).max(100),
    memoryLimitMb: z.number().positive(),
    reminderBackoff: z.array(durationSchema).min(1),
    autoRestart: z.boolean(),
    restartMaxAttempts: count(0, 100),
    restartGrace: durationSchema,
    agentBudgetUsd: dollars,
    noProgressUsd: dollars,
  })
  .partial();

const pollIntervalSchema = durationSchema.refine((ms) => ms >= SECOND, 'expected at least "1s"');

const spawnSchema = z.strictObject({
  cli: text,
  args: z.array(z.string()).default([]),
  cwd: text.optional(),
  task: text.optional(),
  model: text.optional(),
  channels: z.array(text).optional(),
  skipRelayPrompt: z.boolean().optional(),
});
export type SpawnRecipe = z.infer<typeof spawnSchema>;

const agentSchema = thresholdsSchema.extend({ task: text.optional(), spawn: spawnSchema.optional() });

/** The project's own advice. Plain text applies always; otherwise to a condition, or where `match` is in the evidence. */
const adviceSchema = z.union([
  text.transform((advice): { text: string; condition?: undefined; match?: undefined } => ({ text: advice })),
  z.strictObject({ text, condition: conditionSchema.optional(), match: text.optional() }),
]);

export const relaySchema = thresholdsSchema.extend({
  id: z.string().regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'expected up to 64 letters, digits, dots, dashes or underscores'),
  name: text.optional(),
  type: z.enum(['agent-relay', 'monitoring', 'push']).optional(),
  url: urlSchema.optional(),
  apiKey: text.optional(),
  headers: z.record(z.string(), z.string()).default({}),
  /** In place of the push token that is derived from `TRACKER_TOKEN`. */
  pushToken: text.optional(),
  pollInterval: pollIntervalSchema.optional(),
  relayBudgetUsd: dollars.optional(),
  lead: text.optional(),
  backlog: z.array(text).default([]),
  advice: z.array(adviceSchema).default([]),
  /** By name, or by a pattern with `*`. */
  agents: z.record(z.string(), agentSchema).default({}),
});
export type RelayConfig = z.infer<typeof relaySchema>;

export const DEFAULT_DAILY_BUDGET = 500;

const llmSchema = z.strictObject({
  provider: z.enum(['claude', 'codex', 'gemini']).default('claude'),
  model: text.optional(),
  apiKey: z.string().optional(),
  /** For an Anthropic key that spans workspaces. */
  workspaceId: z
    .string()
    .regex(/^[\w-]+$/, 'expected an id that starts with "wrkspc_"')
    .optional(),
  baseUrl: urlSchema.optional(),
  timeout: durationSchema.default(15 * SECOND),
  /** Calls a day, across all relays. */
  dailyBudget: count(0, 1_000_000).default(DEFAULT_DAILY_BUDGET),
  /** US dollars per million tokens, for the spend figure. */
  price: z.strictObject({ input: z.number().min(0), output: z.number().min(0) }).optional(),
});
export type LlmConfig = z.infer<typeof llmSchema>;

export const configSchema = thresholdsSchema.extend({
  $schema: z.string().optional(),
  relayServers: z.array(relaySchema).default([]),
  pollInterval: pollIntervalSchema.default(30 * SECOND),
  /** For one request to a relay. */
  requestTimeout: durationSchema.default(10 * SECOND),
  /** Outbound requests that one tick of one relay may make. */
  requestBudget: count(20, 10_000).default(45),
  /** Automatic restarts on one relay. */
  restartsPerHour: count(0, 1000).default(6),
  /** What one relay's agents may spend in a day before a person is told. */
  relayBudgetUsd: dollars.optional(),
  /** How long teammates are out of work before their lead first hears. */
  leadDigestDelay: durationSchema.default(MINUTE),
  advice: z.array(adviceSchema).default([]),
  alerting: z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(channelSchema)).default([]),
  /** The gaps at which an unacknowledged incident is repeated. The last one goes on; an empty list never repeats. */
  alertRepeat: z.array(durationSchema).default([30 * MINUTE, HOUR, 2 * HOUR, 4 * HOUR]),
  notices: z
    .strictObject({
      stalls: z.boolean().default(true),
      errors: z.boolean().default(true),
      restarts: z.boolean().default(true),
      finished: z.boolean().default(false),
      limits: z.boolean().default(true),
      context: z.boolean().default(false),
    })
    .prefault({}),
  /** Slack user ids that may touch agents. */
  slackUsers: z.array(text).default([]),
  /** Where people reach the tracker, for the links in alerts. */
  publicUrl: urlSchema.optional(),
  /** Fetched every minute while all relays tick on time. */
  watchdogUrl: exactUrlSchema.optional(),
  /** Where Cloudflare should create each relay's object. It never moves one. */
  locationHint: z
    .enum(['wnam', 'enam', 'sam', 'weur', 'eeur', 'apac', 'apac-ne', 'apac-se', 'oc', 'afr', 'me'])
    .optional(),
  retention: durationSchema.default(90 * DAY),
  /** The Cloudflare plan, for its limits. Unset, it is warned of the Free plan's, and no history is deleted early. */
  plan: planSchema.optional(),
  dailyReport: z
    .strictObject({
      at: z.string().regex(/^(?:[01]\d|2[0-3]):[0-5]\d$/, 'expected a time of day such as "08:00"'),
      timeZone: timeZoneSchema,
    })
    .optional(),
  llm: llmSchema.optional(),
});
export type Config = z.infer<typeof configSchema>;
