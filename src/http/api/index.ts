import { OpenAPIHono } from '@hono/zod-openapi';
import * as z from 'zod';
import { checkDeployment, checkReportSchema } from '../../check/index.ts';
import { defaultWebhookSecret } from '../../notify/webhook.ts';
import { wakeAll } from '../../operations/live.ts';
import type { AppEnv } from '../auth.ts';
import { describeIngest } from '../ingest/index.ts';
import { agentRoutes } from './agents.ts';
import { endpoint } from './endpoint.ts';
import { historyRoutes } from './history.ts';
import { incidentRoutes } from './incidents.ts';
import { metricsText } from './metrics.ts';
import { relayRoutes } from './relays.ts';
import { silenceRoutes } from './silences.ts';

const TOKENS = { token: 'TRACKER_TOKEN', readToken: 'TRACKER_READ_TOKEN', pushToken: "A relay's push token" };

export const api = new OpenAPIHono<AppEnv>();

for (const addRoutes of [agentRoutes, incidentRoutes, historyRoutes, silenceRoutes, relayRoutes]) addRoutes(api);

endpoint(
  api,
  {
    id: 'getMetrics',
    method: 'get',
    path: '/metrics',
    summary: 'The fleet as Prometheus gauges',
    reply: z.string(),
    contentType: 'text/plain; version=0.0.4',
  },
  async ({ operations }) => metricsText(await operations.status(), Date.now()),
);

endpoint(
  api,
  {
    id: 'check',
    method: 'get',
    path: '/api/check',
    role: 'admin',
    summary: 'Try the configuration, the database, and each relay, channel and model',
    reply: checkReportSchema,
  },
  async ({ c }) => {
    // It fails only on a bad configuration, which the report goes on to explain.
    await wakeAll(c.env, new URL(c.req.url).origin).catch(() => {});
    return checkDeployment(c.env, (url, init) => fetch(url, init));
  },
);

endpoint(
  api,
  {
    id: 'getWebhookSecret',
    method: 'get',
    path: '/api/webhook-secret',
    role: 'admin',
    summary: 'The secret that signs alerts to a webhook with no webhookSecret of its own',
    reply: z.object({ secret: z.string().optional() }),
  },
  async ({ c }) => ({ secret: defaultWebhookSecret(c.env) }),
);

endpoint(
  api,
  { id: 'getOpenApi', method: 'get', path: '/api/openapi.json', summary: 'This document', reply: z.unknown() },
  async ({ c }) =>
    api.getOpenAPI31Document({
      openapi: '3.1.0',
      info: { title: 'Progress Tracker', version: '1', description: 'Times are Unix milliseconds.' },
      // For the routes that take pushes; every other one states its own.
      security: [{ token: [] }, { pushToken: [] }],
      servers: [{ url: new URL(c.req.url).origin }],
    }),
);

describeIngest(api.openAPIRegistry);
api.openAPIRegistry.registerPath({
  operationId: 'getHealth',
  method: 'get',
  path: '/health',
  summary: 'Whether the Worker is up',
  security: [],
  responses: {
    200: { description: 'Success', content: { 'application/json': { schema: z.object({ status: z.literal('ok') }) } } },
  },
});
for (const [name, description] of Object.entries(TOKENS)) {
  api.openAPIRegistry.registerComponent('securitySchemes', name, { type: 'http', scheme: 'bearer', description });
}
