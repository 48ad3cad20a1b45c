import { MINUTE, SECOND } from '../domain/duration.ts';
import type { Heartbeat } from '../domain/observation.ts';
import { hash } from '../domain/text.ts';
import type { EventOf } from '../reading/events/build.ts';
import { remember } from '../reading/keep.ts';
import type { FoldContext } from './fold.ts';
import { noteProgress } from './progress.ts';
import { type AgentRecord, newRecord, type Session, type Source } from './record.ts';
import { setTask } from './task.ts';
import { moveTurn, takeStop } from './turn.ts';

const MAX_RETIRED_SESSIONS = 16;
/** A headless run quits this soon after its turn, and a loop starts the next one this soon after that. */
const QUITTING_MS = 5 * SECOND;
const BETWEEN_RUNS_MS = 15 * MINUTE;

/** Forgets timers, steps and whatever was declared, in place. The record of the work stays. */
function startAfresh(record: AgentRecord, now: number): void {
  const { runId, cli, process, task, receipts, workspace, session, sources, heartbeat, cursor, stream } = record;
  const { messages, filesChanged, trail, continuityNote } = record.notes;
  const fresh = newRecord(now);
  // A resumed CLI draws its old conversation again.
  if (cursor.framedBy) fresh.cursor.window = cursor.window;
  for (const key of Object.keys(record)) Reflect.deleteProperty(record, key);
  Object.assign(record, fresh, { runId, cli, process, task, receipts, workspace, heartbeat, stream });
  Object.assign(record.notes, { messages, filesChanged, trail, continuityNote });
  record.session = { ...session, ended: undefined };
  record.sources = { ...sources, output: undefined };
}

/** Someone else's session in the same place may be about anything, so the old task is set aside until it is claimed. */
function setTaskAside({ task }: AgentRecord, { startedByUs }: FoldContext): void {
  if (!startedByUs) Object.assign(task, { inherited: true, given: undefined });
}

/** A new process under the same name. One that was beating gets a full period for its first beat. */
export function takeNewRun(record: AgentRecord, context: FoldContext): void {
  const { now } = context;
  const { heartbeat, session, main, api, failure } = record;
  const lastRun = session.headless && !context.startedByUs ? { steps: main.steps, api, failure } : undefined;
  startAfresh(record, now);
  record.sources = newRecord(now).sources;
  record.session = { retired: session.retired, earlierId: session.id, lastRun };
  record.heartbeat =
    heartbeat?.status === 'active' ? { ...heartbeat, receivedAt: now, operation: undefined } : undefined;
  setTaskAside(record, context);
}

/** A person who resumes the conversation of the process before carries on with its task. */
export function takeSessionId({ session, task }: AgentRecord, id: string | undefined): void {
  if (id !== undefined && id === session.earlierId) task.inherited = undefined;
}

/** No hook says that a run is headless, but nobody at a terminal quits the moment that a turn is over. */
export function endedAsRun({ session: { ended }, turn }: Readonly<AgentRecord>): boolean {
  if (!ended || ended.switching || turn.state === 'interrupted' || turn.state === 'fresh') return false;
  // Codex fires no hook for a turn that fails.
  return turn.state === 'busy' ? !ended.onPurpose : ended.at - turn.since < QUITTING_MS;
}

export function takeSessionEnd(
  record: AgentRecord,
  { onPurpose, switching }: EventOf<'session_end'>,
  at: number,
  context: FoldContext,
): void {
  const { session, turn, cursor } = record;
  session.ended ??= { onPurpose, switching, at };
  if (!onPurpose && turn.state !== 'busy' && !cursor.framedBy && endedAsRun(record)) session.headless = true;
  if (onPurpose && !switching && !session.headless) takeStop(record, 'quit', at, context);
}

export function takeSessionStart(
  record: AgentRecord,
  event: EventOf<'session_start'>,
  at: number,
  source: Source,
  context: FoldContext,
): void {
  const { id: known, ended, lastRun } = record.session;
  const { sessionId = known } = event;
  // A new process starts with a new record, so another transcript means that this one has changed conversations.
  const cleared = event.cleared || ended?.switching || (known !== undefined && source !== 'hook');
  const another = sessionId !== known && (known !== undefined || cleared);
  const isNextRun = another && endedAsRun(record) && at - (ended?.at ?? 0) < BETWEEN_RUNS_MS && !context.startedByUs;
  // Its hook and its transcript both tell of one start.
  const headless =
    event.headless || isNextRun || (sessionId === known && !ended && record.session.headless) || undefined;
  Object.assign(
    record.session,
    { id: sessionId, headless },
    sessionId !== known || ended ? { prompted: undefined } : {},
  );
  if (event.headless && lastRun) {
    Object.assign(record, { api: lastRun.api, failure: lastRun.failure });
    record.main.steps = lastRun.steps;
    record.session.lastRun = undefined;
  }
  takeSessionId(record, sessionId);
  if (headless && sessionId === known && !ended && !event.resumed) return;
  if (headless || (event.resumed && !(another && cleared))) {
    // The next of a series of runs is judged with those before it.
    if (record.turn.state === 'busy' || record.turn.state === 'unknown') moveTurn(record, 'interrupted', at, source);
    Object.assign(record, { dialog: undefined, subagents: [], background: [] });
    record.session.ended = undefined;
    record.main.calls = [];
  } else if (another || (ended && source === 'hook')) {
    startAfresh(record, context.now);
    moveTurn(record, 'fresh', at, source);
    if (cleared) record.ending = { closing: 'cleared', words: '', since: at };
    else if (another) setTaskAside(record, context);
  } else if (record.turn.state === 'unknown') {
    moveTurn(record, 'fresh', at, source);
  }
}

/** Whether the beat is from a session that a newer one has replaced. */
export function isLateBeat(session: Session, { sessionId }: Heartbeat): boolean {
  return sessionId !== undefined && session.retired.includes(hash(sessionId));
}

export function takeHeartbeat(record: AgentRecord, beat: Heartbeat, now: number): void {
  const last = record.heartbeat;
  if (isLateBeat(record.session, beat) || (last && beat.receivedAt < last.receivedAt)) return;
  const replaced = last?.sessionId !== undefined && beat.sessionId !== undefined && beat.sessionId !== last.sessionId;
  if (replaced) {
    remember(record.session.retired, hash(last.sessionId ?? ''), MAX_RETIRED_SESSIONS);
    startAfresh(record, now);
  }
  const currentTask = beat.currentTask ?? (replaced ? undefined : last?.currentTask);
  if (replaced || (last && currentTask !== last.currentTask)) noteProgress(record, beat.receivedAt);
  if (currentTask && record.task.given === undefined) setTask(record.task, currentTask);
  record.heartbeat = { ...beat, sessionId: beat.sessionId ?? last?.sessionId, currentTask };
}
