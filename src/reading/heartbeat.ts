import * as z from 'zod';
import { DAY, SECOND } from '../domain/duration.ts';
import type { Heartbeat } from '../domain/observation.ts';
import { timeOf } from './events/json.ts';
import { MAX_CHARS, shorten } from './events/shorten.ts';

const MAX_OPERATION_MS = DAY;

const textField = z.string({ error: 'expected text' });
const timeField = textField.refine((text) => timeOf(text) !== undefined, 'expected an ISO 8601 time');

const operationSchema = z
  .looseObject(
    {
      name: textField.nullish(),
      durationSeconds: z.number({ error: 'expected a number' }).positive('expected a number above zero').nullish(),
      deadline: timeField.nullish(),
    },
    { error: 'expected {"name", "durationSeconds"} or {"name", "deadline"}' },
  )
  .refine((each) => each.durationSeconds ?? each.deadline, 'expected "durationSeconds" or "deadline"');

/** An `.agent-lock` file. Agents keep fields of their own in it, which are ignored. */
export const heartbeatBodySchema = z.looseObject(
  {
    agent: textField.nullish(),
    sessionId: z.union([z.string(), z.number()], { error: 'expected text' }).nullish(),
    timestamp: z.unknown().optional().describe("ISO 8601, by the agent's clock. Staleness never goes by it."),
    status: z
      .enum(['active', 'paused', 'completed'], { error: 'expected "active", "paused" or "completed"' })
      .nullish(),
    currentTask: z.union([z.string(), z.number()], { error: 'expected text' }).nullish(),
    operation: operationSchema.nullish(),
  },
  { error: 'expected a JSON object' },
);

type Body = z.infer<typeof heartbeatBodySchema>;

/** A deadline is on the agent's clock, so it is measured from the agent's own timestamp. */
function operationOf({ operation, timestamp }: Body, receivedAt: number): Heartbeat['operation'] {
  if (!operation) return undefined;
  const ms = operation.durationSeconds
    ? operation.durationSeconds * SECOND
    : (timeOf(operation.deadline) ?? 0) - (timeOf(timestamp) ?? receivedAt);
  return {
    name: shorten(operation.name || 'a long operation', MAX_CHARS.name),
    durationMs: Math.min(Math.max(0, ms), MAX_OPERATION_MS),
  };
}

export function readHeartbeat(
  body: unknown,
  receivedAt: number,
): { agent?: string; heartbeat: Heartbeat } | { error: string } {
  const { data, error } = heartbeatBodySchema.safeParse(body);
  if (error) {
    return { error: error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('; ') };
  }
  const heartbeat: Heartbeat = {
    receivedAt,
    sessionId: String(data.sessionId ?? '').slice(0, MAX_CHARS.name) || undefined,
    status: data.status ?? 'active',
    currentTask: shorten(String(data.currentTask ?? ''), MAX_CHARS.prompt) || undefined,
    operation: operationOf(data, receivedAt),
  };
  return { agent: data.agent?.trim() || undefined, heartbeat };
}
