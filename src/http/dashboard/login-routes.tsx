import { type Context, Hono } from 'hono';
import { localPath } from '../../domain/paths.ts';
import { errorMessage } from '../../domain/text.ts';
import { log } from '../../log.ts';
import { wakeAll } from '../../operations/live.ts';
import { type AppEnv, roleOf } from '../auth.ts';
import { capBody, formBody } from '../body.ts';
import { refuseOtherSites, signedForm } from './guards.ts';
import { LoginPage } from './pages/login.tsx';
import { render } from './render.tsx';
import { endSession, readSession, startSession } from './session.ts';

async function signIn(
  c: Context<AppEnv>,
  { token, name, next }: Record<string, string | undefined>,
): Promise<Response> {
  const role = roleOf(c.env, token?.trim());
  if (!role) return render(c, <LoginPage next={localPath(next)} refused />, 401);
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
    return readSession(c) ? c.redirect(next) : render(c, <LoginPage next={next} />);
  })
  .post('/login', refuseOtherSites, capBody, async (c) => signIn(c, await formBody(c)))
  .post('/logout', refuseOtherSites, capBody, async (c) => {
    await signedForm(c);
    endSession(c);
    return c.redirect('/login', 303);
  });
