// The lines of a log, or of an unknown program's screen, which has no steps or turns to go by.
import { keep, LINE_CHARS } from '../reading/keep.ts';
import { markedClosing, readClosing } from '../reading/last-words.ts';
import { CONTEXT_METER, newsKey, REPLY_LINES } from '../reading/logs/events.ts';
import { type LogLine, readLogLine } from '../reading/logs/line.ts';
import { contextLeftIn } from '../reading/meters.ts';
import { isMenuRow } from '../reading/prompts.ts';
import { takeContextLeft } from './context.ts';
import { closingOf, takeEnding } from './ending.ts';
import { learn, noteProgress, noteResponse } from './progress.ts';
import type { AgentRecord, LogRepeats } from './record.ts';
import { takeStep } from './threads.ts';
import { resumeWork } from './turn.ts';

/** A program may sign off with this many lines after saying that it is done. */
const SIGN_OFF_LINES = 2;
/** An error is behind the agent once this many new lines, or this many of any kind, have followed it. */
const FORGET_AFTER = { news: 3, lines: 40 };
const MAX_ERRORS = 5;
const MAX_STALE = 60;
const TASK_OVER =
  /^\W{0,4}(?:all )?(?:done|finished|completed?)\W{0,3}$|^\W{0,4}(?:(?:the|my) )?(?:task|work|all \w+) (?:is |are |has been )?(?:complete|completed|done|finished)\b/i;
const RECOVERY = /\b(?:succeeded|recovered|reconnected|all tests pass\w*|0 failed)\b/i;
const WAITING = /\b(?:wait|poll|sleep|heartbeat|alive|health|idle|pending|still|running|watching|ping|tick)/i;

export function takeLine(record: AgentRecord, text: string, beforePrompt: boolean, now: number): void {
  const line = readLogLine(text);
  const { kind, message } = line;
  const key = newsKey(line);
  const isNew = key !== undefined && learn(record, key);
  if (CONTEXT_METER.test(message)) takeContextLeft(record, contextLeftIn(message));
  if (kind === 'spinner') {
    if (isNew) noteProgress(record, now);
    return;
  }
  noteResponse(record);
  if (key !== undefined && kind !== 'trace' && kind !== 'quiet') countRepeats(record.log, line, key, isNew);

  const { prompt } = record.turn;
  if (prompt?.replyLines) {
    if (prompt.replyLines-- === REPLY_LINES) takeStep(record, { say: message }, now);
    // "Finished step 3" may be the work going on again, so only a plain claim ends it.
    const closing = TASK_OVER.test(message) ? 'done' : closingOf(record, message);
    const claimsEnd = markedClosing(message) !== undefined || TASK_OVER.test(message) || /\bI\b|already/.test(message);
    takeEnding(record, message, now, closing === 'done' && !claimsEnd ? 'unclear' : closing);
    return;
  }
  if (isNew && kind !== 'trace') takeNewLine(record, line, now);
  const spoken = beforePrompt && /\bI\b|\?$/.test(message) ? readClosing(message, true) : undefined;
  const closing = markedClosing(message) ?? (TASK_OVER.test(message) ? 'done' : spoken);
  if (closing && closing !== 'unclear') takeEnding(record, message, now, closing);
}

function takeNewLine(record: AgentRecord, { kind, message }: LogLine, now: number): void {
  const { turn, ending, notes } = record;
  noteProgress(record, now);
  const signsOff = ending?.closing === 'done' && markedClosing(ending.words) !== undefined;
  if (signsOff) ending.linesAfter = (ending.linesAfter ?? 0) + 1;
  // Work between two replies means that they are not minimal replies in a row.
  if (turn.prompt?.by === 'tracker' && !turn.acted && !signsOff) takeStep(record, { action: message }, now);
  if (kind !== 'quiet' && !/^(?:ok|okay)\W*$/i.test(message) && !isMenuRow(message)) {
    notes.lastActivity = keep(message, LINE_CHARS);
  }
  turn.acted = true;
  if (!signsOff || (ending.linesAfter ?? 0) > SIGN_OFF_LINES) resumeWork(record, now);
}

/** Follows which lines keep coming back. */
function countRepeats(log: LogRepeats, { kind, message }: LogLine, key: number, isNew: boolean): void {
  const isError = kind === 'error' || kind === 'fatal';
  const again = log.errors.find((error) => error.key === key);
  const others = log.errors.filter((error) => error !== again);
  for (const error of others) {
    error.linesSince++;
    if (isNew) error.newsSince++;
  }
  const recovered = !isError && RECOVERY.test(message);
  log.errors = others.filter(
    ({ newsSince, linesSince }) => !recovered && newsSince <= FORGET_AFTER.news && linesSince <= FORGET_AFTER.lines,
  );
  if (isError) {
    const { text = keep(message, LINE_CHARS), count = 0, newsSince = 0 } = again ?? {};
    const error = { key, text, count: count + 1, varied: newsSince > 0, linesSince: 0, newsSince: 0 };
    log.errors = [...log.errors, error].slice(-MAX_ERRORS);
  }

  if (kind === 'fatal') log.fatal = { text: keep(message, LINE_CHARS), linesSince: 0 };
  else if (log.fatal && (recovered || (!isError && ++log.fatal.linesSince >= FORGET_AFTER.news))) log.fatal = undefined;

  log.stale = [...(isNew ? [] : log.stale), key].slice(-MAX_STALE);
  const count = log.stale.filter((each) => each === key).length;
  if (isNew) log.repeated = undefined;
  else if (count > (log.repeated?.count ?? 1) && /\S \S+ \S/.test(message) && !WAITING.test(message)) {
    log.repeated = { text: keep(message, LINE_CHARS), count };
  }
}
