import { within } from '../../src/deadline.ts';
import { SECOND } from '../../src/domain/duration.ts';
import { readEach } from '../../src/relays/http.ts';
import type { HostPollReply, HostPollRequest } from '../../src/relays/monitoring/protocol.ts';
import type { Agent } from './backends/backend.ts';
import { fillBatch, type Head } from './batch.ts';
import type { Fleet } from './fleet.ts';
import type { Reading } from './watcher.ts';

/** Half the tracker's default timeout. An agent not reached by then is `unread`. */
const READ_BUDGET_MS = 5 * SECOND;

/** Reads every agent, most suspect first, and answers with what is new since the caller's cursor. */
export async function poll(fleet: Fleet, request: HostPollRequest): Promise<HostPollReply> {
  const startedAt = Date.now();
  const places = new Map(request.priority.map((name, place) => [name, place]));
  const inOrder = (agents: Agent[]): Agent[] =>
    agents.toSorted((a, b) => (places.get(a.name) ?? -1) - (places.get(b.name) ?? -1));

  const listed = inOrder(await fleet.list());
  const readings = new Map<string, { runId: string | undefined; reading: Reading }>();
  const timeLeft = Math.max(0, startedAt + READ_BUDGET_MS - Date.now());
  fleet.watcher.beginPoll();
  const reads = readEach(listed, timeLeft, async (agent) => {
    const reading = await fleet.watcher.read(agent.name);
    readings.set(agent.name, { runId: agent.runId, reading });
    if (!reading.unread) fleet.screens.see(agent, reading);
  });
  await Promise.allSettled([within(timeLeft, 'An agent', reads)]);

  const heads = inOrder(fleet.known()).map((agent): Head => {
    fleet.journal.setLatest(agent.name, 'task', fleet.taskOf(agent));
    const read = readings.get(agent.name);
    const reading =
      read && read.runId === agent.runId ? read.reading : { unread: agent.process === 'running' || undefined };
    // The screen goes through the journal, and so only when it has changed.
    return { observation: { ...reading, screen: undefined, ...fleet.describe(agent) }, runSeq: agent.runSeq };
  });
  return fillBatch(fleet.journal, heads, request.cursor, {
    now: Date.now(),
    skew: (request.now ?? startedAt) - startedAt,
  });
}
