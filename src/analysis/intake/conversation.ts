import { recordStep } from '../../conditions/repetition/index.ts';
import { isMinimalReply } from '../../conditions/repetition/minimal-replies.ts';
import type { SentMessage, Step } from '../../domain/observation.ts';
import { redact } from '../../domain/redact.ts';
import { oneLine } from '../../domain/text.ts';
import { ownWords, splitInjected } from '../../reading/injected.ts';
import { type Closing, readClosing } from '../../reading/last-words.ts';
import type { AgentMemory } from '../memory.ts';
import { contentKey, keep, LINE_CHARS, learn, TASK_CHARS, WORDS_CHARS } from './keep.ts';

const MAX_RECEIPTS = 10;
/** Of a longer part of a step, the start and the end are read. */
const STEP_CHARS = 8000;
const NUDGE =
  /^(?:please |ok(?:ay)?,? )?(?:continue|go (?:on|ahead)|carry on|keep going|proceed|yes|no|thanks?(?: you)?)\W*$/i;

export function noteProgress(memory: AgentMemory, at: number): void {
  memory.lastProgressAt = Math.max(memory.lastProgressAt ?? at, at);
  memory.activeAt = Math.max(memory.activeAt, at);
}

export function noteReceipt(memory: AgentMemory, ref: string | undefined, state: 'delivered' | 'answered'): void {
  if (!ref || memory.receipts.some(([known, was]) => known === ref && (was === 'answered' || was === state))) return;
  memory.receipts = [...memory.receipts.filter(([known]) => known !== ref), [ref, state] as const]
    .slice(-MAX_RECEIPTS)
    .map(([known, was]) => [known, was]);
}

/** The agent has said or done something, which answers our message if that is what it was last given. */
export function noteResponse(memory: AgentMemory): void {
  noteReceipt(memory, memory.turn.ours?.ref, 'answered');
}

export function noteOurMessage(memory: AgentMemory, ref: string | undefined): void {
  memory.turn = { ours: { ref } };
  noteReceipt(memory, ref, 'delivered');
}

/** Anything submitted to the agent, with the broker's wrapping still on it. */
export function notePrompt(memory: AgentMemory, text: string, at: number, sent: readonly SentMessage[]): void {
  const pieces = splitInjected(text, sent);
  for (const piece of pieces) if (piece.kind === 'ours') noteOurMessage(memory, piece.ref);
  const words = ownWords(pieces);
  // A slash command or a notification is the CLI's business, not work.
  if (words && !/^(?:\/[\w:-]+(?:\s|$)|<[\w-]+>)/.test(words)) noteNewWork(memory, words, at);
}

export function noteNewWork(memory: AgentMemory, words: string, at: number): void {
  // Sources lag behind each other, and this may be the request that the agent has already finished.
  if (memory.stance && at < memory.stance.since) return;
  const isTask = /\S\s+\S/.test(words) && !NUDGE.test(words.slice(0, 40));
  if (isTask && (!memory.task || memory.work === 'finished')) memory.task = keep(words, TASK_CHARS);
  memory.turn = { promptAt: at };
  memory.stirredAt = Math.max(memory.stirredAt, at);
  resumeWork(memory, at);
}

export function resumeWork(memory: AgentMemory, at: number): void {
  if (memory.stance && at < memory.stance.since) return;
  memory.stance = undefined;
  memory.work = 'unfinished';
}

export function noteAction(memory: AgentMemory, at: number): void {
  memory.turn.acted = true;
  noteResponse(memory);
  resumeWork(memory, at);
}

export function noteStep(memory: AgentMemory, { say, action, output, failed }: Step, at: number): void {
  const step = { say: bounded(say), action: bounded(action), output: bounded(output), failed };
  if (recordStep(memory.steps, step, at).progress) noteProgress(memory, at);
  memory.lastStepAt = at;
  if (step.action) memory.activeAt = Math.max(memory.activeAt, at);
  if (step.action) memory.lastActivity = keep(oneLine(step.action.slice(0, 2 * LINE_CHARS)), LINE_CHARS);
  if (step.say) memory.lastWords = ending(step.say);
}

/** The words that end a turn. */
export function noteClosing(
  memory: AgentMemory,
  words: string,
  at: number,
  closing: Closing = readClosing(words),
): void {
  const { ours, acted, question } = memory.turn;
  const mereReply = (ours !== undefined && !acted) || (closing === 'unclear' && isMinimalReply(words));
  noteResponse(memory);
  memory.lastWords = ending(words);
  if (learn(memory, contentKey(words.slice(-WORDS_CHARS))) && !mereReply && !isMinimalReply(words))
    noteProgress(memory, at);

  // An answer that promises nothing more is taken for the end, since reminding a finished agent does harm.
  const condition = question ? 'asking' : closing === 'unclear' && !mereReply ? 'done' : closing;
  if (condition !== 'done' && condition !== 'paused' && condition !== 'asking') return;
  const since = memory.stance?.condition === condition ? memory.stance.since : at;
  const confidence = closing === 'unclear' && !question ? 60 : 90;
  memory.stance = { condition, words: question ?? memory.lastWords, confidence, since };
  memory.work = condition === 'done' ? 'finished' : 'unfinished';
  memory.output.newsSinceStance = 0;
}

function bounded(text: string | undefined): string | undefined {
  if (!text) return text;
  return redact(text.length > STEP_CHARS ? `${text.slice(0, STEP_CHARS / 2)}\n${text.slice(-STEP_CHARS / 2)}` : text);
}

/** The point of a long message is at its end. */
function ending(words: string): string {
  const text = oneLine(redact(words.slice(-2 * WORDS_CHARS)));
  return text.length > WORDS_CHARS ? `…${text.slice(1 - WORDS_CHARS).toWellFormed()}` : text;
}
