import type { Context } from 'hono';
import * as z from 'zod';
import { relaySchema } from '../../config/schema.ts';
import { requireRelay } from '../../operations/live.ts';
import { addRelay, changeRelay, type Editor, removeRelay } from '../../operations/relay-admin.ts';
import { type RelayView, relayViewSchema, viewOf } from '../../operations/relay-settings.ts';
import { noSuchRelay, pushTokenOf, type RelayEntry, relayEntries } from '../../operations/relays.ts';
import { warningsSchema } from '../../operations/reports.ts';
import { type AppEnv, bearerToken, roleOf } from '../auth.ts';
import { type Api, endpoint } from './endpoint.ts';

const settingsSchema = z.record(z.string(), z.unknown(), { error: 'expected a JSON object' });
const oneRelay = z.object({ relay: relayViewSchema });

function editor(c: Context, by: string): Editor {
  return { by, origin: new URL(c.req.url).origin };
}

/** Spawn recipes can hold anything, so the read token sees only what names a relay. */
function shown(c: Context<AppEnv>, { id, source, relay, settings, error }: RelayEntry): RelayView {
  if (!relay) return { id, source, error };
  return viewOf(relay, source, roleOf(c.env, bearerToken(c)) === 'admin' ? settings : undefined);
}

export function relayRoutes(api: Api): void {
  endpoint(
    api,
    {
      id: 'listRelays',
      method: 'get',
      path: '/api/relays',
      summary: "The configuration file's relays, then those added through the API",
      reply: z.object({ relays: z.array(relayViewSchema), warnings: warningsSchema }),
    },
    async ({ c }) => {
      const { entries, warnings } = await relayEntries(c.env);
      return { relays: entries.map((entry) => shown(c, entry)), warnings };
    },
  );

  endpoint(
    api,
    { id: 'getRelay', method: 'get', path: '/api/relays/{relay}', summary: "A relay's settings", reply: oneRelay },
    async ({ c, params }) => {
      const { entries, warnings } = await relayEntries(c.env, params.relay);
      if (entries[0]) return { relay: shown(c, entries[0]) };
      throw noSuchRelay(params.relay, warnings);
    },
  );

  endpoint(
    api,
    {
      id: 'addRelay',
      method: 'post',
      path: '/api/relays',
      summary: 'Add a relay and start watching it',
      body: settingsSchema,
      documentedBody: relaySchema,
      reply: oneRelay,
      status: 201,
    },
    async ({ c, body, by }) => ({ relay: await addRelay(c.env, body, editor(c, by)) }),
  );

  for (const [method, how, summary] of [
    ['put', 'replace', "Replace a relay's settings. Secrets that are left out are kept"],
    ['patch', 'merge', "Change some of a relay's settings. Null removes one"],
  ] as const) {
    endpoint(
      api,
      {
        id: `${how}Relay`,
        method,
        path: '/api/relays/{relay}',
        summary,
        body: settingsSchema,
        documentedBody: relaySchema.partial(),
        reply: oneRelay,
      },
      async ({ c, params, body, by }) => ({
        relay: await changeRelay(c.env, { id: params.relay, change: body, how }, editor(c, by)),
      }),
    );
  }

  endpoint(
    api,
    {
      id: 'removeRelay',
      method: 'delete',
      path: '/api/relays/{relay}',
      summary: 'Stop watching a relay. Its history stays',
      reply: z.object({ removed: z.string() }),
    },
    async ({ c, params, by }) => {
      await removeRelay(c.env, params.relay, editor(c, by));
      return { removed: params.relay };
    },
  );

  endpoint(
    api,
    {
      id: 'getPushToken',
      method: 'get',
      path: '/api/relays/{relay}/push-token',
      role: 'admin',
      summary: "The token with which a relay's agents send heartbeats and hook events",
      reply: z.object({ token: z.string().optional() }),
    },
    async ({ c, params }) => ({ token: pushTokenOf(c.env, await requireRelay(c.env, params.relay)) }),
  );
}
