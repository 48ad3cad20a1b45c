import { type Context, Hono } from 'hono';
import type { Decision } from '../../domain/dialog.ts';
import { OperationError } from '../../domain/operation-error.ts';
import { monitorOf, type Push, type PushReceipt } from '../../operations/monitor.ts';
import { readHeartbeat } from '../../reading/heartbeat.ts';
import { replyToHook } from '../../reading/hooks.ts';
import { type AppEnv, requirePush } from '../auth.ts';
import { capBodyAt } from '../body.ts';
import { errorResponse, failureOf } from '../errors.ts';
import { reminderReply } from './held-reply.ts';
import { holdHook } from './hold.ts';
import { MAX_HEARTBEAT_BYTES, MAX_HOOK_BYTES, RETRY_AFTER_SECONDS } from './limits.ts';
import { agentName, badRequest, pushedBody, readHookRequest, requireName, WAITING, wantsToKnow } from './request.ts';

export { describeIngest } from './describe.ts';

async function push(c: Context<AppEnv>, pushed: Push): Promise<PushReceipt> {
  requireName(pushed);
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
    const { hook, push: pushed, canReply, replyFor, waitsForReminder } = await readHookRequest(c);
    if (!pushed) return c.json({});
    if (waitsForReminder) {
      return holdHook(c, { push: { ...pushed, canReply } }, (value: { reminder: string }) =>
        reminderReply(value.reminder),
      );
    }
    const { message, hasMessage } = await push(c, { ...pushed, canReply });
    if (replyFor && pushed.dialog) {
      return holdHook(c, { dialog: pushed.dialog.id }, (decision: Decision) => JSON.stringify(replyFor(decision)));
    }
    return c.json(hasMessage && wantsToKnow(c) ? WAITING : replyToHook(hook, message));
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
