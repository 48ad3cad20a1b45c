import { hash } from '../domain/text.ts';
import type { EventOf } from '../reading/events/build.ts';
import { keep, LINE_CHARS, remember } from '../reading/keep.ts';
import type { AgentRecord, BackgroundWork } from './record.ts';

const MAX_BACKGROUND = 30;
const MAX_PLAN_ITEMS = 50;

export function setBackground(
  record: AgentRecord,
  id: string,
  kind: BackgroundWork['kind'] | undefined,
  at: number,
  { inMs, sends }: Pick<EventOf<'background'>, 'inMs' | 'sends'> = {},
): void {
  const known = record.background.find((work) => work.id === id);
  if (known && known.kind === kind && inMs === undefined) return;
  record.background = record.background.filter((work) => work !== known);
  const firesAt = inMs === undefined ? undefined : at + inMs;
  if (kind) remember(record.background, { id, kind, since: at, firesAt, sends }, MAX_BACKGROUND);
}

export function takeBackground(record: AgentRecord, event: EventOf<'background'>, at: number): void {
  const { id, running } = event;
  const known = record.background.find((work) => work.id === id);
  // A subagent's end wakes a parent that is at rest, so the wait is over only once it has.
  if (!running && known?.kind === 'agent' && record.turn.state === 'over') known.firesAt = at;
  else setBackground(record, id, running, at, event);
}

/** At a turn's end the CLI may say what is still running, which outranks what was seen to start and not to end. */
export function takeBackgroundAtStop(
  record: AgentRecord,
  { waiting, scheduled }: EventOf<'turn_end'>,
  at: number,
): void {
  const isSchedule = ({ kind }: BackgroundWork): boolean => kind === 'schedule';
  record.background = record.background.filter((work) => (isSchedule(work) ? scheduled : waiting) !== false);
  if (scheduled && !record.background.some(isSchedule)) setBackground(record, 'listed schedule', 'schedule', at);
  if (waiting && !scheduled && record.background.every(isSchedule)) setBackground(record, 'listed', 'unknown', at);
  if (waiting !== false) return;
  record.subagents = [];
  if (record.dialog?.subagent) record.dialog = undefined;
}

/** A new turn has begun, so what was to wake the agent once, or was only listed at its last stop, is spent. */
export function spendWakeUps(record: AgentRecord, at: number): void {
  record.background = record.background.filter(
    ({ id, firesAt = Infinity }) => firesAt > at && !id.startsWith('listed'),
  );
}

export function takePlan(record: AgentRecord, { items, partial }: EventOf<'plan'>, at: number): void {
  const list = new Map(partial ? record.plan?.items.map((item) => [item.id, item]) : []);
  for (const { id, text, done } of items.slice(0, MAX_PLAN_ITEMS)) {
    const key = hash(id);
    list.set(key, { id: key, done, text: done ? undefined : (text && keep(text, LINE_CHARS)) || list.get(key)?.text });
  }
  record.plan = { items: [...list.values()].slice(-MAX_PLAN_ITEMS), at };
}
