import * as z from 'zod';
import type { Observation } from '../../../src/domain/observation.ts';
import type { HostPollReply, HostPollRequest } from '../../../src/relays/monitoring/protocol.ts';
import type { Fleet } from '../fleet.ts';

/** What this file adds to a poll's cursor. */
const cursorSchema = z.object({
  /** The agents that were said to be at a dialog. */
  dialogs: z.array(z.string()).default([]),
});

/** Adds dialogs to a poll's reply, and takes the poll's offers. */
export async function addNews(
  fleet: Fleet,
  request: HostPollRequest,
  reply: HostPollReply,
  tellOverLink?: () => void,
): Promise<HostPollReply> {
  const { roster } = fleet.watcher;
  const told = cursorSchema.safeParse(request.cursor).data;
  // "None" is said only of a dialog that has ended: the tracker may see one on a screen that no channel here reads.
  const agents = reply.agents.map((observation): Observation => {
    const agent = roster.get(observation.name);
    const pending = agent && fleet.dialogs.pendingOf(agent);
    return { ...observation, pending: pending ?? (told?.dialogs.includes(observation.name) ? null : undefined) };
  });
  const cursor = { ...(reply.cursor as object), dialogs: agents.flatMap(({ name, pending }) => (pending ? name : [])) };
  if (!request.hooks || !fleet.line.onPoll(request.hooks, tellOverLink)) return { agents, cursor };

  await fleet.inbox.offer(fleet.settings.readOnly ? [] : request.hooks.offers, (name) => roster.get(name));
  return { agents, cursor, news: { pushes: [], handed: fleet.inbox.handed } };
}
