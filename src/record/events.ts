import type { AgentEvent } from '../domain/observation.ts';
import { oneLine } from '../domain/text.ts';
import { keep, LINE_CHARS, WORDS_CHARS } from '../reading/keep.ts';
import type { OutputEvent } from '../reading/signs.ts';
import { spendWakeUps, takeBackground, takeBackgroundAtStop, takePlan } from './background.ts';
import { countStepSinceCompaction, takeCompaction, takeTokens } from './context.ts';
import { closingOf, takeEnding } from './ending.ts';
import type { FoldContext } from './fold.ts';
import { takeLine } from './log.ts';
import { isEventSource, isStoppedCall, missesFailedPatches } from './merge.ts';
import { followApi, followDialog } from './obstacles.ts';
import { learn, noteActivity, noteFiles, notePrinted, noteProgress, noteReceipt, noteResponse } from './progress.ts';
import type { AgentRecord, Source, Turn } from './record.ts';
import { takeSessionEnd, takeSessionStart } from './session.ts';
import { followThread, takeFailedPatches, takeStep, takeSubagentEvent } from './threads.ts';
import {
  liftOvertakenHold,
  moveTurn,
  noteAction,
  noteCallUnderHold,
  resumeWork,
  takeOurMessage,
  takePrompt,
  takeStop,
  takeUnmarkedEscape,
} from './turn.ts';

/** Where and when an event came from. An `echo` has been reported by another source already. */
export interface Arrival extends FoldContext {
  at: number;
  source: Source;
  echo: boolean;
}

/** Folds one event, from any source, into the record. */
export function foldEvent(record: AgentRecord, event: OutputEvent, arrival: Arrival): void {
  const { at, sent } = arrival;
  switch (event.kind) {
    case 'our_message':
      if (event.queued) noteReceipt(record, event.ref, 'delivered');
      else takeOurMessage(record, event.ref, at, sent);
      if (record.turn.prompt && event.replyLines) record.turn.prompt.replyLines = event.replyLines;
      break;
    case 'question':
      record.turn.question = keep(oneLine(event.text), WORDS_CHARS);
      break;
    case 'drawing':
      noteResponse(record);
      if (event.action) record.notes.lastActivity = keep(event.action, LINE_CHARS);
      if (event.action) noteAction(record, at);
      else if (record.turn.prompt?.by !== 'tracker') resumeWork(record, at);
      break;
    case 'content':
      if (event.keys.filter((key) => learn(record, key)).length > 0 && event.counts) noteProgress(record, at);
      break;
    case 'line':
      takeLine(record, event.text, event.beforePrompt, at);
      break;
    case 'printed':
      notePrinted(record, event.lines);
      break;
    case 'activity':
      noteActivity(record, at);
      break;
    default: {
      const { activeAt } = record;
      foldAgentEvent(record, event, arrival);
      if (event.inferred) record.activeAt = activeAt;
    }
  }
}

function foldAgentEvent(record: AgentRecord, event: AgentEvent, arrival: Arrival): void {
  const { at, source, echo } = arrival;
  // A screen shows whether a dialog is open, so nothing need be inferred from its conversation.
  // A transcript's echo may be from before the dialog, but a hook's is never late.
  if (echo ? source === 'hook' : source !== 'screen') followDialog(record, event, at, source);
  if (!echo && event.kind === 'result' && event.files) noteFiles(record, event.files);
  if (event.subagent !== undefined) {
    takeSubagentEvent(record, event.subagent, event, at, echo);
    return;
  }
  if (isStoppedCall(record, event, at)) return;
  if (event.kind === 'prompt' && !echo) endUnmarkedTurn(record);
  const { said } = record.main;
  const wasBusy = record.turn.state === 'busy';
  const state = stateAfter(record, event, source);
  // Each source is in order but one trails the other, so an echo counts only if its own source last moved the turn.
  const moves = state !== undefined && (!echo || record.turn.source === source);
  if (moves) moveTurn(record, state, at, source);
  if (moves && wasBusy && event.kind === 'status') takeUnmarkedEscape(record, at, arrival);
  if (moves && state !== 'busy') record.main.calls = [];
  if (moves && echo && event.kind === 'prompt') liftOvertakenHold(record);
  followApi(record, event, at, source, echo);

  const lost = event.kind === 'call' && !echo && missesFailedPatches(record) ? takeFailedPatches(record.main) : [];
  for (const step of [...lost, ...followThread(record.main, event, at, echo)]) takeStep(record, step, at);
  if (event.kind === 'turn_end') takeBackgroundAtStop(record, event, at);
  const words = (event.kind === 'turn_end' ? event.text : undefined) ?? (wasBusy ? said : undefined);
  const overtaken = echo && at < (record.turn.prompt?.at ?? 0);
  if (moves && state === 'over' && words && !overtaken) takeEnding(record, words, at);
  if (!echo) takeNews(record, event, arrival);
}

function stateAfter({ turn, session }: AgentRecord, event: AgentEvent, source: Source): Turn['state'] | undefined {
  const atRest = turn.state === 'over' || turn.state === 'interrupted';
  switch (event.kind) {
    case 'prompt':
      return source === 'output' ? undefined : 'busy';
    case 'call':
      return 'busy';
    case 'result':
      // In a transcript, a command left running in the background can finish after its turn.
      return (source === 'transcript' && atRest) || session.ended ? undefined : 'busy';
    case 'interrupted':
      return 'interrupted';
    case 'api_error':
      return 'failed';
    case 'status':
      if (event.state === 'idle' && turn.state === 'unknown') return 'fresh';
      return event.state === 'idle' && turn.state === 'busy' && (event.at ?? Infinity) > turn.since
        ? 'over'
        : undefined;
    case 'turn_end':
      // Without words it only says "at rest", which adds nothing to a rest whose cause is known.
      return event.text !== undefined || turn.state === 'unknown' || turn.state === 'busy' ? 'over' : undefined;
    default:
      return undefined;
  }
}

function takeNews(record: AgentRecord, event: AgentEvent, arrival: Arrival): void {
  const { at, source, sent } = arrival;
  const { session, turn } = record;
  if (event.kind !== 'status' && isEventSource(source)) noteActivity(record, at);
  // The turn had a reply after all, which was written after its CLI came to rest.
  if (turn.prompt?.takenBack && (event.kind === 'api_error' || (event.kind === 'turn_end' && event.text)))
    record.hold = undefined;
  switch (event.kind) {
    case 'session_start':
      takeSessionStart(record, event, at, source, arrival);
      break;
    case 'session_end':
      takeSessionEnd(record, event, at, arrival);
      break;
    case 'prompt':
      if (source === 'hook' || at > (session.ended?.at ?? 0)) session.ended = undefined;
      takePrompt(record, event, at, sent);
      spendWakeUps(record, at);
      break;
    case 'say':
      turn.mayHaveEndedAt = event.mayBeLast && turn.state === 'busy' ? at : undefined;
      noteResponse(record);
      break;
    case 'call':
      noteCallUnderHold(record, at);
      break;
    case 'result':
      if (!event.step.action) break;
      // A screen has no event for the start of a call.
      if (source === 'screen') noteCallUnderHold(record, at);
      noteActivity(record, at);
      countStepSinceCompaction(record);
      break;
    case 'interrupted':
      takeStop(record, event.refused ? 'refusal' : 'escape', at, arrival);
      break;
    case 'background':
      takeBackground(record, event, at);
      break;
    case 'plan':
      takePlan(record, event, at);
      break;
    case 'tokens':
      takeTokens(record, event);
      break;
    case 'compaction':
      if (event.finished) takeCompaction(record, event.manual === true, at);
      if (event.finished && turn.state === 'failed') moveTurn(record, 'interrupted', at, source);
  }
}

/**
 * Ends a turn whose source does not mark ends, at its last words. Words that announce a step end nothing: the model
 * may be writing a long call.
 */
export function endUnmarkedTurn(record: AgentRecord): void {
  const { turn, main } = record;
  const [at, words] = [turn.mayHaveEndedAt, main.said];
  if (at === undefined || !words || main.calls.length > 0 || closingOf(record, words) === 'unfinished') return;
  moveTurn(record, 'over', at, turn.source ?? 'transcript');
  main.said = undefined;
  takeStep(record, { say: words }, at);
  takeEnding(record, words, at);
}
