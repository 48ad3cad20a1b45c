import type { OpenAPIHono, RouteConfig } from '@hono/zod-openapi';
import * as z from 'zod';
import { heartbeatBodySchema } from '../../reading/heartbeat.ts';
import { HOOK_CLIS } from '../../reading/hooks.ts';
import { errorSchema } from '../errors.ts';
import { MAX_HEARTBEAT_BYTES, MAX_HOOK_BYTES } from './limits.ts';

type Responses = RouteConfig['responses'];

const json = (schema: z.ZodType): { content: { 'application/json': { schema: z.ZodType } } } => ({
  content: { 'application/json': { schema } },
});

function refusals(maxBytes: number): Responses {
  return {
    400: { description: 'The body is not what the route takes, or names no agent', ...json(errorSchema) },
    401: { description: "Neither the relay's push token nor TRACKER_TOKEN was sent", ...json(errorSchema) },
    404: { description: 'There is no such relay or CLI', ...json(errorSchema) },
    413: { description: `The body is larger than ${maxBytes} bytes`, ...json(errorSchema) },
    429: { description: 'Too many pushes or agents. Retry-After says when to try again', ...json(errorSchema) },
  };
}

const naming = {
  query: z.object({ agent: z.string().optional() }),
  headers: z.object({ 'X-Agent-Name': z.string().optional() }),
};

const heartbeatReply = z.object({ ok: z.literal(true), agent: z.string(), reminder: z.string().optional() });
const hookBody = z.looseObject({ hook_event_name: z.string(), session_id: z.string().optional() });
const hookReply = z.object({
  decision: z.literal('block').optional(),
  reason: z.string().optional(),
  hookSpecificOutput: z.object({ hookEventName: z.string(), additionalContext: z.string() }).optional(),
});

export function describeIngest(registry: OpenAPIHono['openAPIRegistry']): void {
  registry.registerPath({
    method: 'post',
    path: '/api/relays/{relay}/heartbeat',
    operationId: 'pushHeartbeat',
    tags: ['Push'],
    summary: 'Register an agent and keep it alive',
    request: { params: z.object({ relay: z.string() }), ...naming, body: json(heartbeatBodySchema) },
    responses: {
      200: { description: 'Taken, with a reminder if one is due', ...json(heartbeatReply) },
      ...refusals(MAX_HEARTBEAT_BYTES),
    },
  });
  registry.registerPath({
    method: 'post',
    path: '/api/relays/{relay}/poll',
    operationId: 'pollNow',
    tags: ['Push'],
    summary: 'Have the relay polled now. A host asks for this when a dialog opens',
    request: { params: z.object({ relay: z.string() }) },
    responses: {
      200: { description: 'A poll follows', ...json(z.object({ ok: z.literal(true) })) },
      default: { description: 'An error', ...json(errorSchema) },
    },
  });
  registry.registerPath({
    method: 'post',
    path: '/api/relays/{relay}/hooks/{cli}',
    operationId: 'pushHook',
    tags: ['Push'],
    summary: "Report an agent CLI's hook event",
    request: { params: z.object({ relay: z.string(), cli: z.enum(HOOK_CLIS) }), ...naming, body: json(hookBody) },
    responses: {
      200: { description: "The hook's answer: empty, or a due reminder in the CLI's own form", ...json(hookReply) },
      ...refusals(MAX_HOOK_BYTES),
    },
  });
}
