import type { TypingHazard } from '../domain/analysis.ts';
import type { ActionRecord } from '../domain/history.ts';
import type { Offer } from '../domain/push.ts';
import { errorMessage } from '../domain/text.ts';
import type { JobResult, MessageJob } from '../policy/jobs/job.ts';
import { isStale } from '../policy/jobs/outcomes.ts';
import { type JobContext, look } from './context.ts';

/** These stop a message however it travels. The others, such as a draft, stop only typing. */
const STOPS_ALL: (TypingHazard | undefined)[] = ['dialog', 'limit_wait', 'shell', 'gone'];

/**
 * Tries a host's channels that type nothing. Undefined if none took the message, which the host then no longer
 * offers to a hook either, so that it may be typed.
 */
export async function deliverUntyped(
  context: JobContext,
  job: MessageJob,
  action: ActionRecord,
  offer: Offer,
): Promise<JobResult | undefined> {
  const { client, agent } = context;
  if (!client.deliver || job.phase || job.interruptId) return undefined;
  try {
    const seen = await look(context);
    const fresh = context.assess(seen);
    const isHeld = offer.from === 'tracker' && fresh.hold !== undefined;
    const send =
      seen.process === 'running' && !isHeld && !STOPS_ALL.includes(fresh.hazard) && !isStale(job, action, fresh);
    const via = await client.deliver(agent, offer, send);
    return via === undefined ? undefined : { outcome: 'delivered', detail: `through ${via}` };
  } catch (error) {
    return { outcome: 'retry', detail: errorMessage(error) };
  }
}
