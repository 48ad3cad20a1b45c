import { type Context, Hono } from 'hono';
import { OperationError } from '../../domain/operation-error.ts';
import { monitorOf, type Push } from '../../operations/monitor.ts';
import { readHeartbeat } from '../../reading/heartbeat.ts';
import { HOOK_CLIS, readHook, replyToHook } from '../../reading/hooks.ts';
import { type AppEnv, requirePush } from '../auth.ts';
import { capBodyAt, jsonBody } from '../body.ts';
import { errorResponse, failureOf } from '../errors.ts';
import { MAX_HEARTBEAT_BYTES, MAX_HOOK_BYTES, MAX_NAME_CHARS, RETRY_AFTER_SECONDS } from './limits.ts';

export { describeIngest } from './describe.ts';

function badRequest(message: string): OperationError {
  return new OperationError('bad_request', message);
}

async function pushedBody(c: Context): Promise<unknown> {
  if ((await c.req.text()).trim() === '') throw badRequest('The body is empty. Send a JSON object.');
  return jsonBody(c);
}

function agentName(c: Context, inBody?: string): string | undefined {
  const name = inBody || c.req.query('agent')?.trim() || c.req.header('X-Agent-Name')?.trim() || undefined;
  if (name && (name.length > MAX_NAME_CHARS || /\p{Cc}/u.test(name) || !name.isWellFormed())) {
    throw badRequest(`agent: expected one line of at most ${MAX_NAME_CHARS} characters`);
  }
  return name;
}

async function push(c: Context<AppEnv>, pushed: Push): Promise<{ agent: string; message?: string }> {
  if (!pushed.agent && !pushed.sessionId) {
    throw badRequest('Name the agent with "agent" in the body or the query, or with an X-Agent-Name header.');
  }
  const result = await monitorOf(c.env, c.req.param('relay') ?? '').push(pushed);
  if (result.ok) return result.value;
  throw new OperationError(result.code, result.message);
}

export const ingestRoutes = new Hono<AppEnv>()
  .post('/api/relays/:relay/heartbeat', requirePush, capBodyAt(MAX_HEARTBEAT_BYTES), async (c) => {
    const read = readHeartbeat(await pushedBody(c), Date.now());
    if ('error' in read) throw badRequest(read.error);
    const { heartbeat } = read;
    const named = agentName(c, read.agent);
    // Any number of agents may call their session "1", so a heartbeat's id identifies it only when it has no name.
    const sessionId = named ? undefined : heartbeat.sessionId;
    const { agent, message } = await push(c, { agent: named, sessionId, heartbeat, canReply: true });
    return c.json({ ok: true, agent, reminder: message });
  })
  .post('/api/relays/:relay/hooks/:cli', requirePush, capBodyAt(MAX_HOOK_BYTES), async (c) => {
    const cli = c.req.param('cli');
    if (!HOOK_CLIS.includes(cli)) throw new OperationError('not_found', `Hooks are read for ${HOOK_CLIS.join(', ')}.`);
    const hook = readHook(cli, await pushedBody(c));
    if ('error' in hook) throw badRequest(hook.error);
    const { sessionId, cwd, events, carries } = hook;
    if (events.length === 0) return c.json({});
    // The hook script says so when it will not wait for the reply, in which a reminder would be lost.
    const canReply = carries !== undefined && c.req.header('Prefer') !== 'return=minimal';
    const { message } = await push(c, { agent: agentName(c), sessionId, cli, cwd, events, canReply });
    return c.json(replyToHook(hook, message));
  })
  .post('/api/relays/:relay/poll', requirePush, async (c) => {
    await monitorOf(c.env, c.req.param('relay')).pollNow();
    return c.json({ ok: true });
  })
  .onError((error, c) => {
    const { status, code, message } = failureOf(error, c);
    if (status === 429) c.header('Retry-After', String(RETRY_AFTER_SECONDS));
    return errorResponse(c, status, code, message);
  });
