import { type Context, Hono } from 'hono';
import type { AppEnv } from '../auth.ts';
import { errorResponse, type Failure, failureOf } from '../errors.ts';
import { actionRoutes } from './action-routes.tsx';
import { ASSETS } from './assets/index.ts';
import { figureRoutes } from './figure-routes.tsx';
import { loginRoutes } from './login-routes.tsx';
import { pageRoutes } from './page-routes.tsx';
import { MessagePage } from './pages/message.tsx';
import { render } from './render.tsx';

export const dashboard = new Hono<AppEnv>()
  .route('/', loginRoutes)
  .route('/', pageRoutes)
  .route('/', figureRoutes)
  .route('/', actionRoutes);

// The sign-in page needs these, and they hold nothing of the fleet.
for (const { path, type, body } of Object.values(ASSETS)) {
  dashboard.get(path, (c) =>
    c.body(body, 200, { 'Content-Type': type, 'Cache-Control': 'max-age=31536000, immutable' }),
  );
}

/** A page for a browser, and JSON for anything else. */
export function showFailure(c: Context<AppEnv>, { status, code, message }: Failure): Response | Promise<Response> {
  if (!c.req.header('Accept')?.includes('text/html')) return errorResponse(c, status, code, message);
  return render(
    c,
    <MessagePage title={status === 404 ? 'Not found' : 'That did not work'} text={message} back="/" />,
    status,
  );
}

dashboard.onError((error, c) => showFailure(c, failureOf(error, c)));
