import * as z from 'zod';
import type { Observation } from '../../../src/domain/observation.ts';
import { type HostPollReply, type HostPollRequest, MAX_POLL_BYTES } from '../../../src/relays/monitoring/protocol.ts';
import type { Fleet } from '../fleet.ts';
import { poll } from '../poll.ts';
import type { TellOverLink } from '../tracker-line.ts';

/** What this file adds to a poll's cursor. */
const cursorSchema = z.object({
  /** The agents that were said to be at a dialog. */
  dialogs: z.array(z.string()).default([]),
  /** The last hook that was told. */
  hooks: z.number().default(0),
});

/** The tracker allows a twentieth over the size of a batch. */
const MAX_REPLY_BYTES = 1.04 * MAX_POLL_BYTES;

/** Polls, with the dialogs and the hooks, and takes the poll's offers. */
export async function pollWithNews(
  fleet: Fleet,
  request: HostPollRequest,
  tellOverLink?: TellOverLink,
): Promise<HostPollReply> {
  const { roster } = fleet.watcher;
  const skew = (request.now ?? Date.now()) - Date.now();
  const gathers = request.hooks !== undefined && fleet.line.onPoll(request.hooks, tellOverLink);
  const offers = fleet.settings.readOnly ? [] : (request.hooks?.offers ?? []);
  // Before the reading, which may be slow: the tracker may meanwhile take an offer back.
  if (gathers) await fleet.inbox.offer(offers, (name) => roster.get(name));
  const lookedAt = Date.now();
  const reply = await poll(fleet, request);
  const told = cursorSchema.safeParse(request.cursor).data;
  // "None" is said only of a dialog that has ended: the tracker may see one on a screen that no channel here reads.
  const agents = reply.agents.map((observation): Observation => {
    const agent = roster.get(observation.name);
    const pending = agent && fleet.dialogs.pendingOf(agent);
    return { ...observation, pending: pending ?? (told?.dialogs.includes(observation.name) ? null : undefined) };
  });
  const cursor = { ...(reply.cursor as object), dialogs: agents.flatMap(({ name, pending }) => (pending ? name : [])) };
  if (!gathers) return { agents, cursor };

  const room = MAX_REPLY_BYTES - Buffer.byteLength(JSON.stringify(agents));
  const { pushes, seq } = fleet.hooks.queue.read(told?.hooks ?? 0, room, skew, lookedAt);
  return { agents, cursor: { ...cursor, hooks: seq }, news: { pushes, handed: fleet.inbox.handed } };
}
