import type { AgentEvent, Observation, SentMessage } from '../domain/observation.ts';
import { type Output, readOutput } from '../reading/output.ts';
import type { Signs } from '../reading/signs.ts';
import { setBackground } from './background.ts';
import { takeContextLeft } from './context.ts';
import { UNMARKED_END_MS } from './ending.ts';
import { endUnmarkedTurn, foldEvent } from './events.ts';
import { admit, coverageOf, newsIn, showsTurns, sourceOf, withStreamRead } from './merge.ts';
import { closeDialog, openDialog, takeShownObstacles } from './obstacles.ts';
import { noteProgress } from './progress.ts';
import type { AgentRecord, Source } from './record.ts';
import { takeReports } from './reports.ts';
import { takeHeartbeat, takeNewRun } from './session.ts';
import { isOnlyBeating } from './state.ts';
import { moveTurn, takeUnmarkedEscape } from './turn.ts';

export interface Pushed {
  /** A digest of where an unnamed hook came from. */
  place?: number;
}

export interface FoldContext {
  now: number;
  sent: readonly SentMessage[];
  memoryLimitMb: number;
  /** Set when the agent sent this itself, so that it says nothing of what a poll would show. */
  push?: Pushed;
  /** When we last pressed Escape or stopped the process. */
  stoppedByUsAt?: number;
  /** A new process or session at this moment would be one that we started. */
  startedByUs?: boolean;
}

/** Adds one observation to the record, in place. */
export function fold(record: AgentRecord, given: Observation, context: FoldContext): void {
  const { now, push } = context;
  const observation = push ? given : withStreamRead(record, given);
  const { runId = record.runId, events = [], heartbeats = [], pending } = observation;
  if (record.runId !== undefined && runId !== record.runId) takeNewRun(record, context);
  record.runId = runId;
  for (const beat of heartbeats) takeHeartbeat(record, beat, now);
  takeReports(record, observation, context);

  for (const [index, event] of events.entries()) {
    const news = isFalseEnd(event, events[index + 1]) ? 'repeat' : admit(record.sources, event);
    const at = Math.min(event.at ?? now, now);
    if (news !== 'repeat') foldEvent(record, event, { ...context, at, source: sourceOf(event), echo: news === 'echo' });
  }
  if (pending === null && record.dialog?.source !== 'screen') closeDialog(record, now, 'hook');
  if (pending)
    openDialog(
      record,
      { kind: pending.kind === 'permission' ? 'permission' : 'question', text: pending.text },
      now,
      'hook',
    );
  if (events.length + heartbeats.length > 0) record.heardAt = now;
  if (push?.place !== undefined) record.session.places = [record.session.places?.[0] ?? push.place, push.place];
  if (!push) record.sources.unread = observation.unread;
  if (!push && !observation.unread) takeRead(record, observation, context);

  record.coverage = coverageOf(record, now);
  if (!record.coverage.screen && now - (record.turn.mayHaveEndedAt ?? now) >= UNMARKED_END_MS) endUnmarkedTurn(record);
  // Beating is all the progress that an agent known by nothing else can show.
  if (record.heartbeat && isOnlyBeating(record)) noteProgress(record, record.heartbeat.receivedAt);
}

/** Gemini's transcript writes a reply as if it were final, then writes it again with its calls. */
function isFalseEnd(event: AgentEvent, next: AgentEvent | undefined): boolean {
  return event.kind === 'turn_end' && next?.kind === 'call' && !event.fromHook && !!event.at && event.at === next.at;
}

function takeRead(record: AgentRecord, observation: Observation, context: FoldContext): void {
  const { now, sent } = context;
  const { sources, cursor, lastProgressAt } = record;
  const [previous, framedBy] = [sources.output, cursor.framedBy];
  const reading = { now, sent, cli: record.cli, before: record.signs };
  const output: Output = readOutput(cursor, observation, reading);
  const source = output.source ?? previous;
  const wasBusy = record.turn.state === 'busy';
  record.readAt = now;
  sources.output = source;
  // What came before a CLI's frame was the shell, or the CLI starting up.
  if (previous && !framedBy && cursor.framedBy) record.notes.lastActivity = undefined;

  const events = newsIn(record, output.events, source, reading);
  for (const event of events)
    foldEvent(record, event, { ...context, at: now, source: source ?? 'output', echo: false });
  if (output.signs) takeSigns(record, output.signs, now);
  if (output.rows) record.notes.screen = output.rows;
  // A screen that has not changed still speaks, and outranks what hooks have said since.
  if (source) takeState(record, context, source, previous === undefined);
  if (wasBusy && source === 'screen' && !record.signs.busy && record.signs.draft?.whose === 'person')
    takeUnmarkedEscape(record, now, context);
  // A first sighting is not progress, and nor is the change from a CLI's frame to whatever replaces it.
  if (source !== previous) record.lastProgressAt = lastProgressAt;
  if ((source && !previous) || cursor.framedBy !== framedBy) record.quietFrom = now;
}

function takeSigns(record: AgentRecord, signs: Signs, now: number): void {
  const [draft, before] = [signs.draft, record.signs.draft];
  const unchanged = draft?.text === before?.text;
  // A person has only moved the cursor to the start of what they typed.
  if (draft && unchanged && before?.whose === 'person') draft.whose = 'person';
  if (draft && !unchanged) record.draftSince = now;
  if (draft?.whose === 'person' && !unchanged) record.quietFrom = now;
  // Claude Code takes its meter away once there is room again.
  if (signs.cli && signs.atPrompt && record.context.meter?.shown && signs.contextPercentLeft === undefined) {
    record.context.meter = undefined;
  }
  takeContextLeft(record, signs.contextPercentLeft);
  record.signs = signs;
}

function takeState(record: AgentRecord, context: FoldContext, source: Source, firstSight: boolean): void {
  const { now, startedByUs } = context;
  const { signs, turn } = record;
  takeShownObstacles(record, signs, now, source, firstSight);
  if (signs.atPrompt) setBackground(record, 'on screen', signs.background, now);
  if (!showsTurns(record, source) || (source === 'screen' && signs.dialog)) return;
  // Codex shows no `/compact`, only a spinner that starts from rest.
  if (signs.compacting && turn.state !== 'busy' && !firstSight) turn.prompt = { by: 'command', at: now };
  const atRest = signs.untouched ? 'fresh' : /busy|unknown|fresh/.test(turn.state) ? 'over' : turn.state;
  const state = signs.busy ? 'busy' : source === 'screen' ? atRest : 'unknown';
  if (state === turn.state) return;
  // Claude Code's `/clear` takes its own row away with the rest.
  if (state === 'fresh' && record.lastStepAt !== undefined && !record.coverage.steps && !signs.draft && !startedByUs)
    record.ending = { closing: 'cleared', words: '', since: now };
  moveTurn(record, state, now, source);
}
