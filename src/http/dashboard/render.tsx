import type { Context } from 'hono';
import type { Child } from 'hono/jsx';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { AppEnv } from '../auth.ts';
import { readSession } from './session.ts';
import { ViewerContext } from './viewer.ts';

export function pathOf(c: Context): string {
  const { pathname, search } = new URL(c.req.url);
  return pathname + search;
}

export async function render(c: Context<AppEnv>, page: Child, status: ContentfulStatusCode = 200): Promise<Response> {
  const viewer = { session: (await readSession(c)).session, here: pathOf(c), now: Date.now() };
  const document = await (<ViewerContext.Provider value={viewer}>{page}</ViewerContext.Provider>).toString();
  return c.html(`<!doctype html>${document}`, status);
}
