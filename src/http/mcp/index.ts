import { Hono } from 'hono';
import { createOperations } from '../../operations/index.ts';
import { type AppEnv, bearerToken, requireRole, roleOf } from '../auth.ts';
import { capBody } from '../body.ts';

// A bearer token is all that is accepted, so a page on another site has nothing that a browser would send for it.
export const mcpRoutes = new Hono<AppEnv>().on(
  ['POST', 'GET', 'DELETE'],
  '/mcp',
  requireRole('read'),
  capBody,
  async (c) => {
    // Loaded when first asked for, since every start of the Worker would otherwise pay for it.
    const { serveMcp } = await import('./server.ts');
    return serveMcp(c.req.raw, createOperations(c.env), roleOf(c.env, bearerToken(c)) === 'admin');
  },
);
