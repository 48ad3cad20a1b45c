import { Hono } from 'hono';
import { OperationError } from '../../../src/domain/operation-error.ts';
import { bearerToken } from '../../../src/http/auth.ts';
import { capBodyAt } from '../../../src/http/body.ts';
import { heldReply } from '../../../src/http/ingest/held-reply.ts';
import { MAX_HOOK_BYTES } from '../../../src/http/ingest/limits.ts';
import { readHookRequest, WAITING, wantsToKnow } from '../../../src/http/ingest/request.ts';
import { replyToHook } from '../../../src/reading/hooks.ts';
import { tokensMatch } from '../../../src/secrets.ts';
import type { HostSettings } from '../settings.ts';
import type { TrackerLine } from '../tracker-line.ts';
import type { HookGatherer } from './gatherer.ts';

/** The hook script then tries the next host, and at last the tracker. */
const MISDIRECTED = 421;

/** The tracker's hook route, for the hooks of the relay that this host is. */
export function hookRoutes(
  hooks: HookGatherer,
  line: TrackerLine,
  { allowAnswers, readOnly }: Pick<HostSettings, 'allowAnswers' | 'readOnly'>,
): Hono {
  return new Hono()
    .get('/relay', (c) => (line.order ? c.json({ ...line.order, offers: undefined }) : c.json({}, MISDIRECTED)))
    .post('/api/relays/:relay/hooks/:cli', capBodyAt(MAX_HOOK_BYTES), async (c) => {
      const { order } = line;
      const isOurs = order?.relay === c.req.param('relay') && tokensMatch(bearerToken(c), order.pushToken);
      // Messages and answers would have no way back through a host that is read-only.
      if (!isOurs || readOnly || hooks.queue.isFull) return c.json({}, MISDIRECTED);
      line.addressFromHooks = c.req.header('X-Tracker');
      const { hook, push, canReply, replyFor, waitsForReminder } = await readHookRequest(c, allowAnswers);
      if (!push) return c.json({});
      if (waitsForReminder) return heldReply(c, hooks.holdForReminder(push));
      hooks.take(push);
      if (replyFor) return heldReply(c, hooks.holdDialog(push.dialog?.id, replyFor));
      if (canReply) return c.json(replyToHook(hook, hooks.collect(push)));
      return c.json(wantsToKnow(c) && hooks.hasMessageFor(push) ? WAITING : {});
    })
    .onError((error, c) =>
      c.json({ error: { message: error.message } }, error instanceof OperationError ? 400 : MISDIRECTED),
    );
}
