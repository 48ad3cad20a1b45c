// Dialogs and failures of the model's API: what stands in an agent's way, whichever source shows it.
import type { AgentEvent } from '../domain/observation.ts';
import { causeOfError } from '../reading/failure.ts';
import { keep, WORDS_CHARS } from '../reading/keep.ts';
import { parseResetTime } from '../reading/reset-time.ts';
import type { Dialog, Signs } from '../reading/signs.ts';
import { CONFIDENCE, ends, isEventSource, replaces } from './merge.ts';
import type { AgentRecord, Source } from './record.ts';

export function openDialog(
  record: AgentRecord,
  dialog: Dialog & { subagent?: string },
  at: number,
  source: Source,
  firstSight = false,
): void {
  const before = record.dialog;
  if (!replaces(source, before)) return;
  const text = keep(dialog.text, 2 * WORDS_CHARS);
  // "Resets 3pm" is read once: read again at 3:30 it would mean tomorrow.
  const resetAt = before?.text === text ? before.resetAt : parseResetTime(text, at, firstSight);
  const since = before?.kind === dialog.kind ? before.since : at;
  record.dialog = { ...dialog, text, resetAt, since, source, confidence: CONFIDENCE[source] };
}

export function closeDialog(record: AgentRecord, at: number, source: Source): void {
  if (record.dialog && ends(record, source, record.dialog, at)) record.dialog = undefined;
}

/** No event reports that a dialog was answered, so it stands until its thread is seen to have moved on. */
export function followDialog(record: AgentRecord, event: AgentEvent, at: number, source: Source): void {
  const { kind, subagent } = event;
  if (kind === 'dialog') {
    openDialog(record, { kind: event.question ? 'question' : 'permission', text: event.text, subagent }, at, source);
  } else if (kind === 'status' && (event.state === 'permission' || event.state === 'question')) {
    const text = record.main.calls.at(-1)?.action ?? 'It is waiting at a dialog';
    openDialog(record, { kind: event.state, text }, at, source);
  } else {
    const movedOn = /^(?:result|turn_end|interrupted|api_error)$/.test(kind) && subagent === record.dialog?.subagent;
    const prompted = kind === 'prompt' && event.text !== '' && !event.by && !subagent;
    const isLater = at >= (record.dialog?.since ?? 0);
    if (prompted || (isLater && (movedOn || kind === 'status'))) closeDialog(record, at, source);
  }
}

/** Counts the requests that the model has not answered, and keeps the error that ended a turn. */
export function followApi(record: AgentRecord, event: AgentEvent, at: number, source: Source, echo: boolean): void {
  const { api, failure: before } = record;
  const fact = { since: at, source, confidence: CONFIDENCE.screen };
  if (event.kind === 'api_request') {
    // Claude Code's transcript notes each attempt, though not why the one before it failed.
    const attempt = ++api.requests;
    if (attempt < 2 || (before && !(before.retrying && before.source === source))) return;
    const retry = { text: `${attempt} attempts without an answer`, attempt, selfRecovering: true, retrying: true };
    record.failure = { ...fact, ...retry, condition: 'api_errors', since: before?.since ?? at, confidence: 80 };
    return;
  }
  if (event.kind !== 'prompt' && event.kind !== 'status') api.requests = 0;
  if (event.kind === 'api_error') {
    const { text, code } = event;
    if (!echo) api.failedTurns++;
    if (echo && !(before && event.resetAt)) return;
    const condition = causeOfError(text, code);
    const limited = condition === 'rate_limited';
    const resetAt = limited ? (event.resetAt ?? parseResetTime(text, at)) : undefined;
    // Claude Code waits out this limit and goes on by itself.
    const selfRecovering = limited && code === 'usage_limit_reached';
    const since = before && !before.retrying ? before.since : at;
    record.failure = { ...fact, condition, text, resetAt, selfRecovering, since };
    return;
  }
  const answered = event.kind === 'call' || event.kind === 'result' || (event.kind === 'turn_end' && !!event.text);
  if (answered && !echo) api.failedTurns = 0;
  // The next of a series of runs is only another try, where a person's prompt may follow a cure.
  const triedAgain = event.kind === 'prompt' ? !record.session.headless : event.kind === 'compaction' && event.finished;
  const over = answered || triedAgain || (before?.retrying && api.requests === 0);
  if (before && over && !echo && ends(record, source, before, at)) record.failure = undefined;
}

/** What a screen or a log shows of both. */
export function takeShownObstacles(
  record: AgentRecord,
  signs: Signs,
  now: number,
  source: Source,
  firstSight: boolean,
): void {
  if (signs.dialog) openDialog(record, signs.dialog, now, source, firstSight);
  else closeDialog(record, now, source);

  const { failure } = signs;
  const before = record.failure;
  if (failure && replaces(source, before)) {
    // A transcript gives a reset to the second, and a banner only to the minute.
    const known =
      before?.text === failure.text || (before?.source !== source && before?.condition === failure.condition);
    const resetAt = (known ? before?.resetAt : undefined) ?? parseResetTime(failure.text, now, firstSight);
    const retrying = failure.selfRecovering && (signs.busy || failure.attempt !== undefined);
    record.failure = {
      ...failure,
      retrying,
      resetAt,
      since: before?.since ?? now,
      source,
      confidence: CONFIDENCE[source],
    };
  } else if (!failure && before && ends(record, source, before, now)) {
    // An error that events reported may have no banner that is known here, so only new work ends it.
    if (isEventSource(before.source) && !(signs.busy && !before.retrying)) return;
    record.failure = undefined;
    if (signs.busy) record.activeAt = now;
  }
}
