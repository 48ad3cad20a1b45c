import * as z from 'zod';
import type { RelayMessage } from '../../domain/observation.ts';
import { redact } from '../../domain/redact.ts';
import { clip, hash } from '../../domain/text.ts';
import { isMissingRoute } from '../client.ts';
import type { BrokerApi, BrokerEvent } from './api.ts';

const MAX_ENDINGS = 200;
const MAX_MESSAGES_PER_POLL = 20;
const MAX_MESSAGE_CHARS = 2000;

export type Ending = 'exited' | 'released';

const cursorSchema = z.object({
  seq: z.number().int().min(0),
  /** A digest of event number `seq`. The numbers start again when the broker does, and this tells the runs apart. */
  mark: z.number(),
  /** How agents that have not been started since came to an end, oldest first. */
  endings: z.array(z.tuple([z.string(), z.enum(['exited', 'released'])])),
});
type BrokerCursor = z.infer<typeof cursorSchema>;

export interface News {
  events: BrokerEvent[];
  endings: Map<string, Ending>;
  /** Nothing was read before, so the events may be hours old. */
  isHistory: boolean;
  cursor: BrokerCursor;
  requests: number;
}

/** What the broker has announced since `stored`, the cursor of an earlier call. */
export async function readNews(api: BrokerApi, stored: unknown): Promise<News> {
  const before = cursorSchema.safeParse(stored).data;
  let { seq, mark } = before ?? { seq: 0, mark: 0 };
  let requests = 1;
  // The last event seen is asked for again, as proof that this is the same run of the broker.
  let events = await replay(api, Math.max(0, seq - 1));
  const [first] = events;
  if (seq > 0 && (!first || (first.seq <= seq && markOf(first) !== mark))) {
    events = await replay(api, 0);
    [seq, mark, requests] = [0, 0, 2];
  }
  events = events.filter((event) => event.seq > seq);

  const endings = new Map(before?.endings);
  for (const event of events) noteEnding(endings, event);
  const last = events.at(-1);
  if (last) [seq, mark] = [last.seq, markOf(last)];
  const cursor = { seq, mark, endings: [...endings].slice(-MAX_ENDINGS) };
  return { events, endings, isHistory: !before, cursor, requests };
}

/** The agents that began or ended in this news. */
export function changedAgents(news: News): string[] {
  if (news.isHistory) return [];
  const changes = news.events.filter((event) => /^agent_(?:spawned|released|exit|exited)$/.test(event.kind));
  return changes.flatMap((event) => event.name ?? []);
}

/** New messages to or from `agent`. Of old ones, only the last one to it, which may name its task. */
export function messagesOf(news: News, agent: string, now: number): RelayMessage[] {
  const inbound = news.events.filter(
    (event) => event.kind === 'relay_inbound' && (event.target === agent || (!news.isHistory && event.from === agent)),
  );
  // A post to a channel is announced once for each recipient.
  const distinct = new Map(inbound.map((event) => [event.event_id ?? event.seq, event]));
  return [...distinct.values()].slice(news.isHistory ? -1 : -MAX_MESSAGES_PER_POLL).map((event) => ({
    from: event.from ?? '',
    to: event.target ?? '',
    text: clip(redact((event.body ?? '').slice(0, 4 * MAX_MESSAGE_CHARS)), MAX_MESSAGE_CHARS),
    at: now,
  }));
}

/** Any other failure fails the poll: without the events, a stop on purpose would pass for a crash. */
async function replay(api: BrokerApi, seq: number): Promise<BrokerEvent[]> {
  try {
    return await api.eventsAfter(seq);
  } catch (error) {
    if (isMissingRoute(error)) return [];
    throw error;
  }
}

function noteEnding(endings: Map<string, Ending>, { kind, name, reason }: BrokerEvent): void {
  if (name === undefined) return;
  if (kind === 'agent_spawned' || kind === 'agent_restarted') endings.delete(name);
  else if (kind === 'agent_released') endings.set(name, 'released');
  else if ((kind === 'agent_exit' || kind === 'agent_exited') && !endings.has(name)) {
    // Exit codes say nothing here: only an agent that asked the broker to end it is known to have meant it.
    endings.set(name, reason === 'agent_requested' ? 'released' : 'exited');
  }
}

function markOf(event: BrokerEvent): number {
  return hash(JSON.stringify(event));
}
