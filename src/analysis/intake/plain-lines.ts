import { hash } from '../../domain/text.ts';
import { markedClosing, readClosing } from '../../reading/last-words.ts';
import { type LogLine, readLogLine } from '../../reading/logs/line.ts';
import type { PlainView } from '../../reading/logs/read-plain.ts';
import { contextLeftIn } from '../../reading/meters.ts';
import { overlapLength } from '../../reading/overlap.ts';
import { isMenuRow } from '../../reading/prompts.ts';
import { MAX_ROWS } from '../../reading/terminal/rows.ts';
import type { AgentMemory } from '../memory.ts';
import { noteContextLeft } from './context.ts';
import {
  noteClosing,
  noteNewWork,
  noteOurMessage,
  noteProgress,
  noteResponse,
  noteStep,
  resumeWork,
} from './conversation.ts';
import { appendLog, contentKey, keep, LINE_CHARS, learn } from './keep.ts';
import { trackRepeats } from './log-repeats.ts';

/** This many lines after a message of ours are its reply, not work. */
const REPLY_LINES = 2;
/** A program may sign off with this many lines after saying that it is done. */
const SIGN_OFF_LINES = 2;
const TASK_OVER =
  /^\W{0,4}(?:all )?(?:done|finished|completed?)\W{0,3}$|^\W{0,4}(?:(?:the|my) )?(?:task|work|all \w+) (?:is |are |has been )?(?:complete|completed|done|finished)\b/i;
const CONTEXT_METER = /^\W{0,4}(?:context\b|\d{1,3}% (?:context|until auto))/i;
/** An error is the same one whichever try or item it is counted as. */
const COUNTER = /[[(]\d{1,6}(?:\/| of )\d{1,6}[\])]/;

/** Takes in a log or an unknown program's screen. `overlaps`: the view may repeat the end of the last one. */
export function takePlainLines(memory: AgentMemory, view: PlainView, overlaps: boolean, now: number): void {
  const { output } = memory;
  const keys = view.items.map(({ text }) => hash(text));
  const known = overlaps ? overlapLength(output.window, keys) : 0;
  const before = new Set(output.window);
  if (keys.length > 0) output.window = keys.slice(-MAX_ROWS);

  for (const [index, item] of view.items.entries()) {
    if (index < known) {
      // A program that redraws in place changes lines above those that stay. The top line may be half of an old one.
      if (index > 0 && item.kind === 'line' && !before.has(keys[index] ?? 0)) takeRedrawn(memory, item.text, now);
    } else if (item.kind === 'ours') {
      noteOurMessage(memory, item.ref);
      memory.turn.replyLines = REPLY_LINES;
    } else if (item.kind === 'prompt') {
      noteNewWork(memory, item.text, now);
    } else {
      takeLine(memory, item.text, view.signs.atPrompt && index === keys.length - 1, now);
    }
  }
  if (view.unfinished) takeRedrawn(memory, view.unfinished, now);
  appendLog(
    memory,
    view.items.slice(known).flatMap(({ kind, text }) => (kind === 'ours' ? [] : [text])),
  );
}

/** Rows that have scrolled off a screen that is not sent again. They are its past, so they declare nothing. */
export function takeScrolledLines(memory: AgentMemory, { items }: PlainView, now: number): void {
  const shown = new Set(memory.output.window);
  const missed = items.flatMap(({ kind, text }) => (kind === 'line' && !shown.has(hash(text)) ? [text] : []));
  for (const text of missed) takeRedrawn(memory, text, now);
  appendLog(memory, missed);
}

function takeRedrawn(memory: AgentMemory, text: string, now: number): void {
  const key = newsKey(readLogLine(text));
  if (key !== undefined && learn(memory, key)) noteProgress(memory, now);
}

/** Of a spinner, only what is left without its glyph, verb, timer and counters can be news. */
function newsKey({ kind, message }: LogLine): number | undefined {
  const text =
    kind === 'spinner' ? message.replace(/^\W*(?:\S+ing(?:…|\.+|$))?|\([^)]{0,120}\)?|[|/\\.…-]+$/g, '') : message;
  // A test runner may show its progress as nothing but a growing row of dots.
  const hasContent = /[\p{L}\p{N}]{2}|^\S{4}/u.test(text) && !CONTEXT_METER.test(text);
  return hasContent ? contentKey(kind === 'error' ? text.replace(COUNTER, '') : text) : undefined;
}

function takeLine(memory: AgentMemory, text: string, beforePrompt: boolean, now: number): void {
  const line = readLogLine(text);
  const { kind, message } = line;
  const key = newsKey(line);
  const isNew = key !== undefined && learn(memory, key);
  if (CONTEXT_METER.test(message)) noteContextLeft(memory, contextLeftIn(message));
  if (kind === 'spinner') {
    if (isNew) noteProgress(memory, now);
    return;
  }
  noteResponse(memory);
  if (key !== undefined) trackRepeats(memory.output, line, key, isNew);

  if (memory.turn.replyLines) {
    if (memory.turn.replyLines-- === REPLY_LINES) noteStep(memory, { say: message }, now);
    // "Finished step 3" may be the work going on again, so only a plain claim ends it.
    const closing = readClosing(message);
    const claimsEnd = markedClosing(message) !== undefined || TASK_OVER.test(message) || /\bI\b|already/.test(message);
    noteClosing(memory, message, now, closing === 'done' && !claimsEnd ? 'unclear' : closing);
    return;
  }
  if (isNew && kind !== 'trace') takeNews(memory, line, now);
  const spoken = beforePrompt && /\bI\b|\?$/.test(message) ? readClosing(message) : undefined;
  const closing = markedClosing(message) ?? (TASK_OVER.test(message) ? 'done' : spoken);
  if (closing && closing !== 'unclear') noteClosing(memory, message, now, closing);
}

function takeNews(memory: AgentMemory, { kind, message }: LogLine, now: number): void {
  noteProgress(memory, now);
  if (kind !== 'quiet' && !/^(?:ok|okay)\W*$/i.test(message) && !isMenuRow(message))
    memory.lastActivity = keep(message, LINE_CHARS);
  // Work between two replies means that they are not minimal replies in a row.
  if (memory.turn.ours && !memory.turn.acted) noteStep(memory, { action: message }, now);
  memory.turn.acted = true;
  const signsOff = memory.stance?.condition === 'done' && markedClosing(memory.stance.words) !== undefined;
  if (!signsOff || ++memory.output.newsSinceStance > SIGN_OFF_LINES) resumeWork(memory, now);
}
