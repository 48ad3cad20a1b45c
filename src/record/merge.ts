// The only place that ranks sources and drops echoes. A known CLI's screen has the last word on what is so now;
// hooks and transcripts have it on what was said and done; a log counts where there is nothing better.
import { MINUTE, SECOND } from '../domain/duration.ts';
import type { AgentEvent, Observation } from '../domain/observation.ts';
import { hash } from '../domain/text.ts';
import { ourRefs } from '../reading/injected.ts';
import { remember } from '../reading/keep.ts';
import type { ReadContext } from '../reading/output.ts';
import type { OutputEvent } from '../reading/signs.ts';
import { followStream } from '../reading/streams.ts';
import type { AgentRecord, Coverage, Fact, Source, Sources } from './record.ts';
import { taskOf } from './task.ts';

/** More than an agent reports between two polls of its transcript. */
const LEDGER_SIZE = 120;
/** A hook fires a moment before the screen shows what it tells of. */
const DRAWING_MS = 5 * SECOND;
const LATE_HOOK_MS = 5 * SECOND;
/** A screen that could not be read for this long no longer speaks for an agent that is heard from otherwise. */
const STALE_SCREEN_MS = 2 * MINUTE;

export const CONFIDENCE: Record<Source, number> = { screen: 95, hook: 90, transcript: 90, output: 75 };

export function sourceOf(event: AgentEvent): Source {
  return event.fromHook ? 'hook' : 'transcript';
}

export const isEventSource = (source?: Source): boolean => source === 'hook' || source === 'transcript';
const reportsEvents = ({ heard }: Sources): boolean => Boolean(heard.hook || heard.transcript);

/** What a hook and a transcript agree on. Not the id: Gemini's hooks have none, and Codex has two for a call. */
function likeness(event: AgentEvent): string | undefined {
  if (event.kind === 'prompt') return event.text;
  if (event.kind === 'call') return event.action;
  if (event.kind === 'result') return event.step.action;
  if (event.kind === 'turn_end') return event.text === undefined ? undefined : '';
  if (event.kind === 'compaction') return event.finished ? '' : undefined;
  return event.kind === 'api_error' || event.kind === 'interrupted' ? '' : undefined;
}

/** `repeat`: this source has given the call's result already. `echo`: the other one has reported the event. */
export function admit(sources: Sources, event: AgentEvent): 'new' | 'echo' | 'repeat' {
  const fromHook = event.fromHook === true;
  if ((event.kind === 'call' || event.kind === 'result') && event.id !== undefined) {
    const call = hash(`${fromHook} ${event.id}`);
    if (sources.finishedCalls.includes(call)) return 'repeat';
    if (event.kind === 'result') remember(sources.finishedCalls, call, LEDGER_SIZE);
  }
  // A transcript that trails the hooks would reopen a dialog that they have closed.
  if (event.kind === 'dialog' && sources.heard.hook && !fromHook) return 'repeat';
  // Bare results, as in a published run, say nothing of what silence means.
  if (event.kind !== 'result')
    sources.heard[event.kind === 'status' ? 'status' : fromHook ? 'hook' : 'transcript'] = true;
  const text = likeness(event);
  if (text === undefined) return 'new';
  const digest = hash(`${event.kind} ${event.subagent ?? ''} ${text}`);
  const [own, other] = fromHook
    ? [sources.hookOnly, sources.transcriptOnly]
    : [sources.transcriptOnly, sources.hookOnly];
  const index = other.indexOf(digest);
  if (index < 0) remember(own, digest, LEDGER_SIZE);
  else other.splice(index, 1);
  return index < 0 ? 'new' : 'echo';
}

/** A headless run's JSON output counts as a transcript, unless the real one comes too, and never as a log. */
export function withStreamRead(record: AgentRecord, observation: Observation): Observation {
  const { events = [], runId = record.runId } = observation;
  const read = record.cursor.framedBy && runId === record.runId ? undefined : followStream(record.stream, observation);
  if (!read) return observation;
  const { stream } = read;
  record.stream = stream;
  stream.shadowed ||= events.some((event) => !event.fromHook && event.kind !== 'status');
  // A line too long for the screen hides the stream for a while. After a run, the terminal may show something else.
  const goesOn = runId === record.runId && !observation.atShell && (record.turn.state === 'busy' || read.blank);
  stream.live = read.inView || (stream.live && goesOn);
  if (!stream.live) return observation;
  const rest = { ...observation, screen: undefined, logTail: undefined, newLogLines: undefined };
  return stream.shadowed ? rest : { ...rest, events: [...events, ...read.events] };
}

/** The hook for a call's start runs in the background, so it can arrive after the Escape that stopped the call. */
export function isStoppedCall({ turn, hold }: AgentRecord, event: AgentEvent, at: number): boolean {
  const justStopped = turn.state === 'interrupted' && hold?.by === 'escape' && at - hold.at < LATE_HOOK_MS;
  return justStopped && event.kind === 'call' && event.fromHook === true;
}

/** Hooks tell of no failed patch, which a transcript does. */
export function missesFailedPatches({ sources }: AgentRecord): boolean {
  return !sources.heard.transcript;
}

/** Where events give the conversation whole, a screen adds only what they have lost or not yet brought. */
export function newsIn(
  record: AgentRecord,
  events: OutputEvent[],
  source: Source | undefined,
  { sent }: ReadContext,
): OutputEvent[] {
  if (!reportsEvents(record.sources)) return events;
  // What a headless run prints is its last reply again, and what follows that is the shell's.
  if (source !== 'screen') return record.session.headless ? events.filter(({ kind }) => kind === 'printed') : events;
  const last = events.findLast(({ kind }) => /^(?:prompt|result|say|turn_end|interrupted|drawing)$/.test(kind));
  return events.flatMap((event): OutputEvent[] => {
    const { kind } = event;
    if (kind === 'turn_end' || kind === 'interrupted')
      return event === last && record.turn.state === 'busy' ? [event] : [];
    if (kind !== 'prompt') return /^(?:result|say|compaction|plan|drawing)$/.test(kind) ? [] : [event];
    const refs = ourRefs(event.text, sent);
    // No hook fires for a command such as `/exit`.
    const isNews =
      refs.length === 0 && (event.text.startsWith('/') ? event === last : !taskOf(record) && !record.ending);
    return isNews ? [event] : refs.map((ref) => ({ kind: 'our_message', ref, queued: true }));
  });
}

/** Whether `source`, by showing no such thing at `at`, ends a dialog or a failure. */
export function ends({ sources }: AgentRecord, source: Source, fact: Fact, at: number): boolean {
  const fromEvents = isEventSource(fact.source);
  if (source === 'screen') return !fromEvents || at - fact.since >= DRAWING_MS;
  if (source === 'output') return !fromEvents;
  // A screen that cannot be read will never show that it has gone.
  return fromEvents || (sources.unread === true && at > fact.since);
}

/** Whether what `source` shows of a dialog or a failure takes the place of what is known. */
export function replaces(source: Source, fact: Fact | undefined): boolean {
  return !fact || source === 'screen' || (source === 'output' && !isEventSource(fact.source));
}

/** Whether a screen or a log may say if a turn is under way. Events know of a command that a mere spinner hides. */
export function showsTurns({ sources, turn }: AgentRecord, source: Source): boolean {
  return source === 'screen' || !(reportsEvents(sources) || turn.source === 'transcript');
}

/** Its screen or log no longer speaks for it, and its events do. */
function isOnlyHeard({ sources, readAt }: AgentRecord, now: number): boolean {
  return sources.unread === true && reportsEvents(sources) && now - readAt >= STALE_SCREEN_MS;
}

/** Silence counts only up to the last moment at which something would have been seen. */
export function watchedUntil(record: AgentRecord, now: number): number {
  return isOnlyHeard(record, now) ? now : Math.max(record.readAt, record.heardAt ?? 0);
}

export function coverageOf(record: AgentRecord, now: number): Coverage {
  const { heard } = record.sources;
  const output = isOnlyHeard(record, now) ? undefined : record.sources.output;
  const screen = output === 'screen';
  const spinner = output && !isEventSource(record.turn.source) ? 75 : 0;
  // Hooks get lost, and a transcript may just stop, so either needs a second source to bear it out.
  const reported = heard.transcript && (heard.hook || heard.status) ? 80 : 60;
  const silence = screen ? 85 : reportsEvents(record.sources) ? reported : spinner;
  return {
    steps: reportsEvents(record.sources),
    dialogs: Boolean(screen || heard.hook || heard.status),
    screen,
    silence,
  };
}
