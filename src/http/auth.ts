import type { Context, MiddlewareHandler } from 'hono';
import { clip, oneLine } from '../domain/text.ts';
import type { Env } from '../env.ts';
import { findRelay, pushTokenOf } from '../operations/relays.ts';
import { tokensMatch } from '../secrets.ts';
import { errorResponse } from './errors.ts';

export type Role = 'admin' | 'read';

/** Characters in the name that someone gives for the record. */
export const LONGEST_ACTOR = 60;

export interface AppEnv {
  Bindings: Env;
}

export function bearerToken(c: Context): string | undefined {
  return /^Bearer +(\S.*)$/i.exec(c.req.header('Authorization') ?? '')?.[1];
}

/** Trimmed, since a secret piped from a file often ends in a newline that no header could match. */
export function tokenOf(env: Env, role: Role): string | undefined {
  return (role === 'admin' ? env.TRACKER_TOKEN : env.TRACKER_READ_TOKEN)?.trim() || undefined;
}

export function roleOf(env: Env, token: string | undefined): Role | undefined {
  return (['admin', 'read'] as const).find((role) => tokensMatch(token, tokenOf(env, role)));
}

/** Who acted, for the record. Tokens are shared, so the name is only what the holder says it is. */
export function actor(via: 'api' | 'dashboard' | 'mcp', name: string | undefined): string {
  const given = clip(oneLine(name ?? ''), LONGEST_ACTOR);
  return given ? `${given} (${via})` : via;
}

function refuse(c: Context<AppEnv>, needs: string): Response {
  const token = bearerToken(c);
  if (roleOf(c.env, token)) return errorResponse(c, 403, 'forbidden', `This token only reads. Use ${needs}.`);
  const problem = token ? 'This token is not accepted here' : 'No token was sent';
  return errorResponse(c, 401, 'unauthorized', `${problem}. Send "Authorization: Bearer" with ${needs}.`);
}

export const requireConfiguredToken: MiddlewareHandler<AppEnv> = async (c, next) => {
  if (tokenOf(c.env, 'admin')) return next();
  const advice = 'Set it with "wrangler secret put TRACKER_TOKEN".';
  return errorResponse(c, 401, 'no_token', `The tracker has no TRACKER_TOKEN, so it refuses every request. ${advice}`);
};

export function requireRole(needed: Role): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    const role = roleOf(c.env, bearerToken(c));
    if (role === 'admin' || role === needed) return next();
    return refuse(c, needed === 'admin' ? 'TRACKER_TOKEN' : 'TRACKER_TOKEN or TRACKER_READ_TOKEN');
  };
}

/** For routes with a `:relay`. Past it the relay exists; only the admin learns that one does not. */
export const requirePush: MiddlewareHandler<AppEnv> = async (c, next) => {
  const token = bearerToken(c);
  const id = c.req.param('relay') ?? '';
  if (roleOf(c.env, token) === 'admin') {
    if (await findRelay(c.env, id)) return next();
    return errorResponse(c, 404, 'not_found', `There is no relay "${id}".`);
  }
  // A stranger is not shown why the relay could not be looked up.
  const relay = token ? await findRelay(c.env, id).catch(() => null) : undefined;
  if (relay === null) return errorResponse(c, 503, 'unavailable', "The relay's settings cannot be read just now.");
  if (relay && tokensMatch(token, pushTokenOf(c.env, relay))) return next();
  return refuse(c, "the relay's push token or TRACKER_TOKEN");
};
