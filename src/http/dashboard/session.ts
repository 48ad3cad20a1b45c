import { randomUUID } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { DAY, SECOND } from '../../domain/duration.ts';
import { clip } from '../../domain/text.ts';
import { derive, tokensMatch } from '../../secrets.ts';
import { type AppEnv, LONGEST_ACTOR, type Role, tokenOf } from '../auth.ts';

const SESSION_LIFETIME = 30 * DAY;

export interface Session {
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

export function endSession(c: Context): void {
  const { name, secure } = cookieOf(c);
  deleteCookie(c, name, { path: '/', secure });
}

export function readSession(c: Context<AppEnv>): Session | undefined {
  const [, signature, text = ''] = /^([\w-]+)\.(.*)$/s.exec(getCookie(c, cookieOf(c).name) ?? '') ?? [];
  const role = (['admin', 'read'] as const).find((each) => tokensMatch(signature, sign(c, each, 'session', text)));
  if (!role) return undefined;
  const claims = JSON.parse(text) as Claims;
  if (claims.expiresAt <= Date.now()) return undefined;
  return { role, name: claims.name, csrf: sign(c, role, 'csrf', text) ?? '' };
}
