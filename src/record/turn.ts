import { MINUTE } from '../domain/duration.ts';
import { maskVolatile } from '../domain/mask.ts';
import type { SentMessage } from '../domain/observation.ts';
import { hash } from '../domain/text.ts';
import { ownWords, splitInjected } from '../reading/injected.ts';
import { keep } from '../reading/keep.ts';
import { QUESTION_MARK } from '../reading/last-words.ts';
import type { FoldContext } from './fold.ts';
import { noteReceipt, noteResponse } from './progress.ts';
import type { AgentRecord, Prompt, Source, Turn } from './record.ts';
import { notePrompt } from './steps/window.ts';
import { isCourtesy, TASK_CHARS, takeRequest } from './task.ts';

/** An interruption seen this soon after our own Escape or restart is ours. */
const OUR_STOP_MS = 3 * MINUTE;
/** "/compact", but not "/src/app.ts is broken"; or a CLI's notice, such as "<turn_aborted>", but not "<task>". */
const COMMAND = /^(?:\/([\w:-]+)(?:\s|$)|<(?:skill|heartbeat|[a-z]+[_-][\w-]+)>)/;

export function moveTurn(record: AgentRecord, state: Turn['state'], at: number, source: Source): void {
  const { turn } = record;
  if (state !== turn.state && state === 'busy') record.activeAt = Math.max(record.activeAt, at);
  // A reply to a message of ours must not put off the next step.
  const stopped = turn.state === 'busy' && state !== 'busy' && state !== 'unknown';
  if (stopped && turn.prompt?.by !== 'tracker') record.quietFrom = Math.max(record.quietFrom, at);
  if (state !== turn.state) turn.since = at;
  Object.assign(turn, { state, source, mayHaveEndedAt: undefined });
}

function beginTurn({ turn }: AgentRecord, prompt: Prompt): void {
  Object.assign(turn, { prompt, acted: undefined, question: undefined });
}

/** Anything submitted to the agent, with the broker's wrapping still on it. */
export function takePrompt(
  record: AgentRecord,
  { text, by }: { text: string; by?: 'schedule' | 'background' },
  at: number,
  sent: readonly SentMessage[],
): void {
  const pieces = splitInjected(text, sent);
  for (const piece of pieces) if (piece.kind === 'ours') takeOurMessage(record, piece.ref, at, sent);
  const words = ownWords(pieces);
  const command = COMMAND.exec(words);
  if (words && !by && record.session.prompted) record.session.headless = undefined;
  if (words && !by) record.session.prompted = true;
  if (by || !text || isScheduled(record, words))
    takeWakeUp(record, by ?? (text ? 'schedule' : 'background'), words, at);
  else if (command) takeCommand(record, command[1], words, at);
  else if (words) takeNewWork(record, words, at);
}

/** A hook does not say that a schedule sent the prompt. One whose words are not known sends the same ones each time. */
function isScheduled({ background, turn }: AgentRecord, words: string): boolean {
  return background.some(({ kind, sends = turn.prompt?.key }) => kind === 'schedule' && sends === hash(words));
}

function takeWakeUp(record: AgentRecord, by: 'schedule' | 'background', text: string, at: number): void {
  beginTurn(record, { by, at, key: text ? hash(text) : record.turn.prompt?.key });
  if (by === 'schedule' || !record.session.headless) notePrompt(record.main.steps, { text, by });
}

function takeCommand(record: AgentRecord, name: string | undefined, words: string, at: number): void {
  if (name === 'exit' || name === 'quit') record.hold = { by: 'quit', at };
  if (name === 'clear') record.ending = { closing: 'cleared', words: '', since: at };
  if (name) beginTurn(record, { by: 'command', at, command: keep(words, TASK_CHARS) });
  if (name && !record.session.headless) notePrompt(record.main.steps, { text: name });
}

export function takeOurMessage(
  record: AgentRecord,
  ref: string | undefined,
  at: number,
  sent: readonly SentMessage[],
): void {
  beginTurn(record, { by: 'tracker', ref, at });
  noteReceipt(record, ref, 'delivered');
  record.task.inherited = undefined;
  // Under a hold, only a person has a message sent. One queued before their Escape does not speak for them.
  if (sent.some((message) => message.ref === ref && message.at > (record.hold?.at ?? at))) record.hold = undefined;
}

export function takeNewWork(record: AgentRecord, words: string, at: number): void {
  // Sources lag behind each other, and this may be the request that the agent has already finished.
  if (record.ending && at < record.ending.since) return;
  const newTask = takeRequest(record, words) || undefined;
  const key = hash(words);
  const asks = (QUESTION_MARK.test(words) && key !== record.turn.prompt?.key) || undefined;
  beginTurn(record, { by: 'person', at, key, newTask, asks });
  // "Continue" is no new instruction, and an agent that answers every prompt with "." is not helped by another.
  const goesOn = isCourtesy(words) || /^(?:[\p{P}\p{S}]{1,9}|\[.*\])$/u.test(record.notes.lastWords ?? '');
  if (!goesOn && !record.session.headless) notePrompt(record.main.steps, { text: maskVolatile(words.slice(0, 2000)) });
  record.quietFrom = Math.max(record.quietFrom, at);
  record.ending = undefined;
  if (at >= (record.hold?.at ?? 0)) record.hold = undefined;
}

export function resumeWork(record: AgentRecord, at: number): void {
  if (at >= (record.ending?.since ?? 0)) record.ending = undefined;
}

export function noteAction(record: AgentRecord, at: number): void {
  const { prompt } = record.turn;
  // "/fix-issue 42" sets the agent to work, where "/compact" does not.
  if (prompt?.command) {
    takeRequest(record, prompt.command);
    prompt.command = undefined;
  }
  record.turn.acted = true;
  noteResponse(record);
  resumeWork(record, at);
}

/** A call that starts after a refusal, in the person's own turn, shows that they told the agent what to do instead. */
export function noteCallUnderHold(record: AgentRecord, at: number): void {
  const by = record.turn.prompt?.by ?? 'person';
  if (record.hold && at > record.hold.at && (by === 'person' || by === 'command')) record.hold = undefined;
}

/** A source that trails another has told of an Escape, and now of the person's prompt that came after it. */
export function liftOvertakenHold(record: AgentRecord): void {
  const { turn, hold } = record;
  if (hold && turn.prompt?.by === 'person' && turn.prompt.at > hold.at) record.hold = undefined;
}

/** Escape before the first word of a reply leaves no mark: Claude Code only comes to rest, with the prompt in its box. */
export function takeUnmarkedEscape(record: AgentRecord, at: number, context: FoldContext): void {
  const { turn, main, lastStepAt = -1 } = record;
  if (turn.prompt?.by !== 'person' || lastStepAt >= turn.prompt.at) return;
  if (turn.acted || main.said || record.ending || record.failure || record.dialog || record.hold) return;
  turn.prompt.takenBack = true;
  takeStop(record, 'escape', at, context);
}

/** Escape, a refusal or a quit. A person's holds until a person next speaks. */
export function takeStop(
  record: AgentRecord,
  by: NonNullable<AgentRecord['hold']>['by'],
  at: number,
  { stoppedByUsAt = -Infinity }: FoldContext,
): void {
  const prompt = record.turn.prompt;
  const spokenToSince = prompt !== undefined && prompt.at > stoppedByUsAt && prompt.at < at;
  const ours = by !== 'refusal' && at >= stoppedByUsAt && at - stoppedByUsAt < OUR_STOP_MS && !spokenToSince;
  if (!ours && !(record.hold?.by === 'refusal' && by === 'escape')) record.hold = { by, at };
}
