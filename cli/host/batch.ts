import * as z from 'zod';
import type { AgentEvent, Observation } from '../../src/domain/observation.ts';
import { type HostPollReply, MAX_POLL_BYTES } from '../../src/relays/monitoring/protocol.ts';
import { type Entry, isListField, type Journal } from './journal.ts';

/** Of more lines than this since the last poll, the newest go. The log route has the rest. */
const MAX_NEW_LINES = 500;
/** A screen larger than this might never fit, and would hold up everything behind it. */
const MAX_ENTRY_CHARS = 400_000;
/** What a field's name and brackets, or an agent's place in the cursor, may add to the reply. */
const FIELD_BYTES = 24;

const cursorSchema = z.object({
  journal: z.string(),
  seq: z.number(),
  /** The agents whose entries did not all fit, and how far they got. */
  behind: z.array(z.tuple([z.string(), z.number()])),
  /** When the reply was made, on the host's clock. */
  at: z.number(),
  /** What happened up to this time was told from a journal that has since been lost. */
  toldUntil: z.number().optional(),
});
type Cursor = z.infer<typeof cursorSchema>;

/** An agent as it is now, and where in the journal its run begins. */
export interface Head {
  observation: Observation;
  runSeq: number;
}

interface Timing {
  now: number;
  /** The caller's clock less the host's. */
  skew: number;
}

/** Adds to each head what the journal has past the cursor, in order of the heads, as far as there is room. */
export function fillBatch(journal: Journal, heads: Head[], stored: unknown, timing: Timing): HostPollReply {
  journal.save();
  const cursor = readCursor(journal, stored);
  const wasBehind = new Map(cursor.behind);
  const behind: Cursor['behind'] = [];
  let room = MAX_POLL_BYTES;
  for (const { observation } of heads) room -= sizeOf(observation) + sizeOf(observation.name) + 2 * FIELD_BYTES;

  // Those left waiting last time go first, so that nobody waits for ever.
  const isWaiting = ({ observation }: Head): number => Number(wasBehind.has(observation.name));
  const agents = heads
    .toSorted((a, b) => isWaiting(b) - isWaiting(a))
    .map(({ observation, runSeq }) => {
      const filled: Observation = { ...observation };
      let seq = wasBehind.get(observation.name) ?? cursor.seq;
      for (const entry of worthSending(journal.since(observation.name, seq), runSeq)) {
        room -= Buffer.byteLength(entry.json) + FIELD_BYTES;
        if (room < 0) {
          behind.push([observation.name, seq]);
          return { ...filled, unread: true };
        }
        add(filled, entry);
        seq = entry.seq;
      }
      return filled;
    })
    .map((observation) => onCallersClock(observation, cursor.toldUntil ?? 0, timing));
  return { agents, cursor: { ...cursor, seq: journal.head, behind, at: timing.now } satisfies Cursor };
}

function readCursor(journal: Journal, stored: unknown): Cursor {
  const cursor = cursorSchema.safeParse(stored).data;
  if (cursor?.journal === journal.id && cursor.seq <= journal.head) return cursor;
  return { journal: journal.id, seq: 0, behind: [], at: 0, toldUntil: cursor?.at };
}

function worthSending(entries: Entry[], runSeq: number): Entry[] {
  const lines = entries.filter((entry) => entry.field === 'newLogLines');
  const linesAfter = Math.max(runSeq, lines.at(-MAX_NEW_LINES - 1)?.seq ?? 0);
  return entries.filter(
    ({ field, seq, json }) => (field !== 'newLogLines' || seq > linesAfter) && json.length <= MAX_ENTRY_CHARS,
  );
}

function add(observation: Observation, { field, json }: Entry): void {
  const fields = observation as Record<string, unknown>;
  if (isListField(field)) {
    fields[field] ??= [];
    (fields[field] as unknown[]).push(JSON.parse(json));
  } else {
    fields[field] = JSON.parse(json);
  }
}

/** A limit's `resetAt` is the provider's word, not a reading of the host's clock, so it stays. */
function onCallersClock(observation: Observation, toldUntil: number, { now, skew }: Timing): Observation {
  const moved = (at: number): number => Math.round(Math.min(at, now) + skew);
  const news = <Item extends Pick<AgentEvent, 'at'>>(items: Item[] | undefined): Item[] | undefined =>
    items?.filter(({ at = now }) => at > toldUntil).map((item) => ({ ...item, at: moved(item.at ?? now) }));
  return {
    ...observation,
    events: news(observation.events),
    spent: news(observation.spent),
    messages: news(observation.messages),
    heartbeats: observation.heartbeats?.map((beat) => ({ ...beat, receivedAt: moved(beat.receivedAt) })),
  };
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
