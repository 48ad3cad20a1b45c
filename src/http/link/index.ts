import { type Context, Hono } from 'hono';
import type { RelayConfig } from '../../config/schema.ts';
import { monitorOf } from '../../operations/monitor.ts';
import { listRelays } from '../../operations/relays.ts';
import { tokensMatch } from '../../secrets.ts';
import { type AppEnv, bearerToken, roleOf } from '../auth.ts';
import { errorResponse } from '../errors.ts';

const EXAMPLE = '{"id": "laptop"}';

function takesHost(relay: RelayConfig): boolean {
  return relay.url === undefined && (relay.type ?? 'monitoring') === 'monitoring';
}

function whyNone([relay, ...others]: RelayConfig[], id: string | undefined): string {
  if (!relay && id !== undefined) return `There is no relay "${id}".`;
  if (!relay || others.length > 0) return 'No relay waits for a host.';
  const cause = relay.url === undefined ? `its type is "${relay.type}"` : 'it has a url';
  return `The relay "${relay.id}" does not wait for a host: ${cause}.`;
}

/** Hands the upgrade to the relay named, or to the only one that this token could be dialling. */
async function connect(c: Context<AppEnv>): Promise<Response> {
  const token = bearerToken(c);
  const id = c.req.param('relay');
  const admin = roleOf(c.env, token) === 'admin';
  const relays = token ? await listRelays(c.env) : [];
  const allowed = relays.filter(
    (relay) => (id === undefined || relay.id === id) && (admin || tokensMatch(token, relay.apiKey)),
  );
  if (!admin && allowed.length === 0) {
    return errorResponse(c, 401, 'unauthorized', "The token is neither the relay's apiKey nor TRACKER_TOKEN.");
  }

  const [relay, ...others] = allowed.filter(takesHost);
  if (!relay) {
    const advice = `A host needs a relay with no url and no type, such as ${EXAMPLE}.`;
    return errorResponse(c, 404, 'not_found', `${whyNone(allowed, id)} ${advice}`);
  }
  if (others.length > 0) {
    const ids = [relay, ...others].map((each) => each.id).join(', ');
    return errorResponse(c, 409, 'conflict', `Several relays could be this host: ${ids}. Name one with --relay.`);
  }
  if (c.req.header('Upgrade')?.toLowerCase() !== 'websocket') {
    return errorResponse(c, 426, 'upgrade_required', 'This route is for "progress-tracker host --connect".');
  }
  return monitorOf(c.env, relay.id).fetch(c.req.raw);
}

export const linkRoutes = new Hono<AppEnv>().get('/api/connect', connect).get('/api/relays/:relay/connect', connect);
