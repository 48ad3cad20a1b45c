import type { Context, MiddlewareHandler } from 'hono';
import { jsx } from 'hono/jsx';
import { withQuery } from '../../domain/paths.ts';
import { tokensMatch } from '../../secrets.ts';
import type { AppEnv } from '../auth.ts';
import { formBody } from '../body.ts';
import { RefusalError } from '../errors.ts';
import { LoginPage } from './pages/login.tsx';
import { pathOf, render } from './render.tsx';
import { readSession, type Session } from './session.ts';

const UNCHECKED = 'The database is down, so your session cannot be checked. Sign in again to carry on.';

/** Sends a visitor to sign in, and then back to where they were going. */
export const requireSession: MiddlewareHandler<AppEnv> = async (c, next) => {
  const { session, unchecked } = await readSession(c);
  if (session) return next();
  // No redirect, so that a wall display keeps its address and carries on when D1 is back.
  if (unchecked) return render(c, jsx(LoginPage, { next: pathOf(c), problem: UNCHECKED }), 503);
  return c.redirect(withQuery('/login', { next: pathOf(c) === '/' ? undefined : pathOf(c) }));
};

/** Browsers say where a form came from. A client that does not is no browser, and cannot be tricked by a page. */
export const refuseOtherSites: MiddlewareHandler<AppEnv> = async (c, next) => {
  const site = c.req.header('Sec-Fetch-Site');
  const origin = c.req.header('Origin');
  const ours = site
    ? site === 'same-origin' || site === 'none'
    : !origin || URL.parse(origin)?.host === new URL(c.req.url).host;
  if (!ours) throw new RefusalError(403, 'forbidden', 'This form was sent from another site.');
  await next();
};

/** The fields of a form that one of this session's own pages sent. */
export async function fieldsFrom(c: Context<AppEnv>, session: Session): Promise<Record<string, string>> {
  const { csrf, ...fields } = await formBody(c);
  if (!tokensMatch(csrf, session.csrf))
    throw new RefusalError(403, 'forbidden', 'This page is out of date. Reload it.');
  return fields;
}

export async function signedForm(c: Context<AppEnv>): Promise<{ session: Session; fields: Record<string, string> }> {
  const { session, unchecked } = await readSession(c);
  if (unchecked) throw new RefusalError(503, 'unavailable', UNCHECKED);
  if (!session) throw new RefusalError(401, 'unauthorized', 'You are signed out. Sign in and try again.');
  return { session, fields: await fieldsFrom(c, session) };
}
