import type { OpenAPIHono, RouteConfig } from '@hono/zod-openapi';
import type { Context } from 'hono';
import * as z from 'zod';
import { createOperations } from '../../operations/index.ts';
import type { Operations } from '../../operations/operations.ts';
import { parseRequest } from '../../operations/requests.ts';
import { type AppEnv, actor, type Role, requireRole } from '../auth.ts';
import { capBody, filled, jsonBody } from '../body.ts';
import { errorSchema } from '../errors.ts';

export type Api = OpenAPIHono<AppEnv>;

type ParamsOf<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamsOf<Rest> : never;

interface Spec<Path, Query, Body, Reply> {
  /** The operation's id in the OpenAPI document. */
  id: string;
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  path: Path;
  summary: string;
  /** By default the read token may GET, and nothing else. */
  role?: Role;
  query?: Query;
  body?: Body;
  /** The body as documented, where the operation does the checking. */
  documentedBody?: z.ZodType;
  reply: Reply;
  status?: 201;
  /** The type of a reply that is not JSON. */
  contentType?: string;
}

interface Call<Path, Query, Body> {
  c: Context<AppEnv>;
  operations: Operations;
  by: string;
  params: Record<ParamsOf<Path>, string>;
  query: z.output<Query>;
  body: z.output<Body>;
}

function describe(spec: Spec<string, z.ZodObject, z.ZodType, z.ZodType>, role: Role): RouteConfig {
  const names = [...spec.path.matchAll(/{(\w+)}/g)].map(([, name]) => name);
  const body = spec.documentedBody ?? spec.body;
  return {
    operationId: spec.id,
    method: spec.method,
    path: spec.path,
    summary: spec.summary,
    security: role === 'read' ? [{ token: [] }, { readToken: [] }] : [{ token: [] }],
    request: {
      params: z.object(Object.fromEntries(names.map((name) => [name, z.string()]))),
      query: spec.query,
      body: body && { required: !body.safeParse({}).success, content: { 'application/json': { schema: body } } },
    },
    responses: {
      [spec.status ?? 200]: {
        description: 'Success',
        content: { [spec.contentType ?? 'application/json']: { schema: spec.reply } },
      },
      default: { description: 'An error', content: { 'application/json': { schema: errorSchema } } },
    },
  };
}

/** Adds a route together with its token check, its validation and its description, so that none can be left out. */
export function endpoint<
  Path extends string,
  Query extends z.ZodObject,
  Body extends z.ZodType,
  Reply extends z.ZodType,
>(
  api: Api,
  spec: Spec<Path, Query, Body, Reply>,
  handle: (call: Call<Path, Query, Body>) => Promise<z.output<Reply> | Response>,
): void {
  const role = spec.role ?? (spec.method === 'get' ? 'read' : 'admin');
  api.openAPIRegistry.registerPath(describe(spec, role));
  api.on(spec.method, spec.path.replaceAll(/{(\w+)}/g, ':$1'), requireRole(role), capBody, async (c) => {
    const reply = await handle({
      c,
      operations: createOperations(c.env),
      by: actor('api', c.req.header('X-Actor')),
      // A URL cannot hold "." or ".." as a part of its path, so those are named as in "agents/-/stop?name=..".
      params: { ...c.req.param(), ...(c.req.param('agent') === '-' && { agent: c.req.query('name') ?? '-' }) },
      query: spec.query && parseRequest(spec.query, filled(c.req.query())),
      body: spec.body && parseRequest(spec.body, await jsonBody(c)),
    } as Call<Path, Query, Body>);
    if (reply instanceof Response) return reply;
    if (spec.contentType) return c.body(String(reply), 200, { 'Content-Type': `${spec.contentType}; charset=utf-8` });
    return c.json(reply as object, spec.status ?? 200);
  });
}
