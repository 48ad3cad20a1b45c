import { randomUUID } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { DAY, SECOND } from '../../domain/duration.ts';
import { clip } from '../../domain/text.ts';
import { derive, tokensMatch } from '../../secrets.ts';
import { type AppEnv, LONGEST_ACTOR, type Role, tokenOf } from '../auth.ts';
import { sessionState, storeEnding } from './sign-in-store.ts';

const SESSION_LIFETIME = 30 * DAY;

export interface Session {
  id: string;
  expiresAt: number;
  role: Role;
  /** What the person called themselves when signing in, if anything. */
  name: string;
  /** Sent with every form. It belongs to this session alone. */
  csrf: string;
}

interface Claims {
  name: string;
  expiresAt: number;
  nonce: string;
}

function cookieOf(c: Context): { name: string; secure: boolean } {
  const url = new URL(c.req.url);
  const secure = url.protocol === 'https:' || c.req.header('X-Forwarded-Proto') === 'https';
  // Cookies ignore ports, so two trackers on one machine would otherwise sign each other out.
  return { name: `${secure ? '__Host-' : ''}tracker${url.port}`, secure };
}

/** Changing TRACKER_TOKEN ends every session; changing the read token ends those that it began. */
function sign(c: Context<AppEnv>, role: Role, purpose: 'session' | 'csrf', claims: string): string | undefined {
  const admin = tokenOf(c.env, 'admin');
  const own = tokenOf(c.env, role);
  return admin && own && derive(admin, purpose, role, own, claims);
}

export function startSession(c: Context<AppEnv>, role: Role, name = ''): void {
  const claims: Claims = {
    name: clip(name, LONGEST_ACTOR),
    expiresAt: Date.now() + SESSION_LIFETIME,
    nonce: randomUUID(),
  };
  const text = JSON.stringify(claims);
  const cookie = cookieOf(c);
  // Lax, so that the link in an alert opens signed in.
  setCookie(c, cookie.name, `${sign(c, role, 'session', text)}.${text}`, {
    path: '/',
    httpOnly: true,
    sameSite: 'Lax',
    secure: cookie.secure,
    maxAge: SESSION_LIFETIME / SECOND,
  });
}

/** Removes the cookie. False if the session could not also be ended on the server. */
export async function endSession(c: Context<AppEnv>, { id, expiresAt }: Session): Promise<boolean> {
  const { name, secure } = cookieOf(c);
  deleteCookie(c, name, { path: '/', secure });
  states.set(c, Promise.resolve('ended'));
  return storeEnding(c.env.DB, id, expiresAt);
}

/** The session that the cookie was signed for, which may since have been ended. */
export function claimedSession(c: Context<AppEnv>): Session | undefined {
  const [, signature, text = ''] = /^([\w-]+)\.(.*)$/s.exec(getCookie(c, cookieOf(c).name) ?? '') ?? [];
  const role = (['admin', 'read'] as const).find((each) => tokensMatch(signature, sign(c, each, 'session', text)));
  if (!role) return undefined;
  const { nonce, name, expiresAt } = JSON.parse(text) as Claims;
  if (expiresAt <= Date.now()) return undefined;
  return { id: nonce, role, name, expiresAt, csrf: sign(c, role, 'csrf', text) ?? '' };
}

/** One look-up serves a whole request. */
const states = new WeakMap<Context<AppEnv>, ReturnType<typeof sessionState>>();

/** `unchecked`: there is a cookie, but D1 is down and cannot say whether it was signed out. */
export async function readSession(c: Context<AppEnv>): Promise<{ session?: Session; unchecked?: boolean }> {
  const session = claimedSession(c);
  if (!session) return {};
  const asked = states.get(c) ?? sessionState(c.env.DB, session.id, session.expiresAt - SESSION_LIFETIME);
  states.set(c, asked);
  const state = await asked;
  return state === 'open' ? { session } : { unchecked: state === 'unknown' };
}
