import { Hono } from 'hono';
import { type AppEnv, requireConfiguredToken } from './auth.ts';
import { errorResponse, failureOf } from './errors.ts';

export const app = new Hono<AppEnv>();

app.get('/health', (c) => c.json({ status: 'ok' }));
app.use(requireConfiguredToken);

app.notFound((c) => errorResponse(c, 404, 'not_found', `There is no route ${c.req.method} ${c.req.path}.`));
app.onError((error, c) => {
  const { status, code, message } = failureOf(error, c);
  return errorResponse(c, status, code, message);
});
