import { type Context, Hono } from 'hono';
import { expandIPv6 } from 'hono/utils/ipaddr';
import { MINUTE, SECOND } from '../../domain/duration.ts';
import { localPath } from '../../domain/paths.ts';
import { errorMessage, plural } from '../../domain/text.ts';
import { log } from '../../log.ts';
import { wakeAll } from '../../operations/live.ts';
import { derive } from '../../secrets.ts';
import { type AppEnv, roleOf, tokenOf } from '../auth.ts';
import { capBody, formBody } from '../body.ts';
import { fieldsFrom, refuseOtherSites } from './guards.ts';
import { LoginPage } from './pages/login.tsx';
import { render } from './render.tsx';
import { claimedSession, endSession, readSession, startSession } from './session.ts';
import { countTry } from './sign-in-store.ts';

const HALF_SIGNED_OUT =
  'This browser is signed out, but the database is down, so a copy of its cookie may still work. ' +
  'If one may exist, change the token.';

/** Who is trying, without keeping the address. One IPv6 subscriber has a whole /64. */
function sourceOf(c: Context<AppEnv>): string {
  const address = c.req.header('CF-Connecting-IP') ?? '';
  const network = address.includes('.') ? address : expandIPv6(address).split(':', 4).join(':');
  return derive(tokenOf(c.env, 'admin') ?? '', 'sign-in', network);
}

async function signIn(
  c: Context<AppEnv>,
  { token, name, next }: Record<string, string | undefined>,
): Promise<Response> {
  const role = roleOf(c.env, token?.trim());
  const wait = await countTry(c.env.DB, sourceOf(c), !role);
  if (wait > 0) {
    c.header('Retry-After', String(Math.ceil(wait / SECOND)));
    const problem = `Too many wrong tokens came from your address. Try again in ${plural(Math.ceil(wait / MINUTE), 'minute')}.`;
    return render(c, <LoginPage next={localPath(next)} problem={problem} />, 429);
  }
  if (!role) return render(c, <LoginPage next={localPath(next)} problem="That token was not accepted." />, 401);
  startSession(c, role, name);
  if (role === 'admin') {
    const teaching = wakeAll(c.env, new URL(c.req.url).origin);
    c.executionCtx.waitUntil(teaching.catch((error) => log('wake_failed', { error: errorMessage(error) }, 'warn')));
  }
  return c.redirect(localPath(next), 303);
}

export const loginRoutes = new Hono<AppEnv>()
  .get('/login', async (c) => {
    const query = c.req.query();
    if (query.token !== undefined) return signIn(c, query);
    const next = localPath(query.next);
    return (await readSession(c)).session ? c.redirect(next) : render(c, <LoginPage next={next} />);
  })
  .post('/login', refuseOtherSites, capBody, async (c) => signIn(c, await formBody(c)))
  .post('/logout', refuseOtherSites, capBody, async (c) => {
    const session = claimedSession(c);
    if (!session) return c.redirect('/login', 303);
    await fieldsFrom(c, session);
    const ended = await endSession(c, session);
    return ended ? c.redirect('/login', 303) : render(c, <LoginPage next="/" problem={HALF_SIGNED_OUT} />, 503);
  });
