import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { api } from './api/index.ts';
import { type AppEnv, requireConfiguredToken } from './auth.ts';
import { dashboard, showFailure } from './dashboard/index.tsx';
import { errorResponse, failureOf } from './errors.ts';
import { ingestRoutes } from './ingest/index.ts';
import { linkRoutes } from './link/index.ts';
import { mcpRoutes } from './mcp/index.ts';
import { slackRoutes } from './slack/index.ts';

const SELF = ["'self'"];
const NONE = ["'none'"];

export const app = new Hono<AppEnv>();

app.get('/health', (c) => c.json({ status: 'ok' }));
app.use(requireConfiguredToken);

// Ahead of the headers below, which a WebSocket's upgrade cannot be given.
app.route('/', linkRoutes);

app.use(
  secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      imgSrc: SELF,
      connectSrc: SELF,
      formAction: SELF,
      baseUri: NONE,
      frameAncestors: NONE,
    },
    xFrameOptions: 'DENY',
    // With no referrer at all, browsers would send forms with a null Origin.
    referrerPolicy: 'same-origin',
    // That policy binds the whole domain, so it is for the domain's owner to set.
    strictTransportSecurity: false,
  }),
  async (c, next) => {
    await next();
    if (!c.res.headers.has('Cache-Control')) c.header('Cache-Control', 'no-store');
  },
);

app.route('/', ingestRoutes);
app.route('/', slackRoutes);
app.route('/', mcpRoutes);
app.route('/', api);
app.route('/', dashboard);

app.notFound((c) =>
  showFailure(c, { status: 404, code: 'not_found', message: `There is no route ${c.req.method} ${c.req.path}.` }),
);
app.onError((error, c) => {
  const { status, code, message } = failureOf(error, c);
  return errorResponse(c, status, code, message);
});
