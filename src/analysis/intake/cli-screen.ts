import { detectInText } from '../../conditions/repetition/index.ts';
import { maskVolatile } from '../../domain/mask.ts';
import type { SentMessage } from '../../domain/observation.ts';
import { hash, oneLine } from '../../domain/text.ts';
import type { Thresholds } from '../../domain/thresholds.ts';
import { ownWords, splitInjected } from '../../reading/injected.ts';
import { overlapLength } from '../../reading/overlap.ts';
import type { Entry } from '../../reading/terminal/entries.ts';
import type { CliView } from '../../reading/terminal/read-cli.ts';
import type { AgentMemory } from '../memory.ts';
import {
  noteAction,
  noteClosing,
  noteProgress,
  notePrompt,
  noteReceipt,
  noteResponse,
  noteStep,
  resumeWork,
} from './conversation.ts';
import { appendLog, contentKey, keep, LINE_CHARS, learn, unwrappedHash, WORDS_CHARS } from './keep.ts';
import { unseenLap } from './saturation.ts';
import { takeCall, takeCompaction, takeFoldedCalls } from './screen-calls.ts';

export interface ScreenContext {
  now: number;
  thresholds: Thresholds;
  sent: readonly SentMessage[];
  /** Hooks or a transcript supply the steps, in more detail than the screen. */
  stepsReported: boolean;
}

const isCall = ({ kind }: Entry): boolean => kind === 'call' || kind === 'summary';

/** Takes in what a known CLI's screen adds to the last one. */
export function takeCliScreen(memory: AgentMemory, { signs, entries }: CliView, context: ScreenContext): void {
  const { output } = memory;
  const readable = readableEntries(entries, context.sent);
  const atRest = signs.atPrompt && !signs.busy;
  const settled = readable.slice(0, atRest ? undefined : settledCount(readable));
  const keys = settled.map((entry) => keyOf(entry, context.sent));
  const fresh = settled.slice(overlapLength(output.window, keys));
  if (fresh.length > 0) output.window = keys;

  const resumed =
    output.framedBy === undefined ? fresh.findLastIndex((entry) => ourRefs(entry, context.sent).length > 0) : -1;
  // What stands above our handoff is the old conversation, and has been dealt with.
  takeEntries(memory, fresh.slice(Math.max(0, resumed)), atRest, context);
  for (const entry of entries.filter(({ queued }) => queued)) {
    for (const ref of ourRefs(entry, context.sent)) noteReceipt(memory, ref, 'delivered');
  }
  takeUnsettled(memory, readable.slice(settled.length), context);
  const tail = tailOf(entries);
  const unseen = fresh.length === 0 ? unseenLap(memory, keys, signs, tail, context.now) : 0;
  if (unseen > 0) {
    // An inferred step is no sign of life: if the screen really has stopped, the hang must still be found.
    const { activeAt } = memory;
    takeEntries(memory, settled.slice(-unseen), false, context);
    memory.activeAt = activeAt;
  }

  const untouched = signs.showsWelcome && atRest && readable.length === 0;
  if (untouched && !memory.task) memory.work = memory.stance ? memory.work : 'none';
  if (tail !== output.tail) memory.activeAt = context.now;
  output.tail = tail;
  output.callsInView = new Set(entries.filter(isCall).map(({ text }) => text)).size;
  const last = entries.at(-1);
  const refrain = last?.kind === 'say' && !atRest ? detectInText(last.text, context.thresholds) : undefined;
  const subject = keep(refrain?.subject ?? '', LINE_CHARS);
  output.refrain = refrain && { ...refrain, subject, evidence: [subject] };
}

/** Of an entry cut off by the top of the screen, only a message or the turn's last words can be used. */
function readableEntries(entries: Entry[], sent: readonly SentMessage[]): Entry[] {
  return entries.flatMap((entry, index): Entry[] => {
    if (!entry.cut) return entry.queued || entry.kind === 'notice' ? [] : [entry];
    const kinds = splitInjected(entry.text, sent).map(({ kind }) => kind);
    if (kinds.includes('ours') || kinds.includes('relay')) return [{ ...entry, kind: 'prompt' }];
    const isLast = entries.slice(index + 1).every(({ kind }) => kind === 'turn_end' || kind === 'notice');
    return isLast && entry.kind !== 'notice' && !kinds.includes('boilerplate') ? [entry] : [];
  });
}

/** While a turn is under way its last entries are still being drawn. */
function settledCount(entries: Entry[]): number {
  let count = entries.length;
  const isOpen = (entry?: Entry): boolean => entry !== undefined && isCall(entry) && entry.running === true;
  const last = entries[count - 1];
  if (last && isCall(last) && !last.output) count--;
  while (isOpen(entries[count - 1])) count--;
  // The last words may still grow, or be the label of the call that the words before them lead to.
  for (let held = 0; held < 2 && entries[count - 1]?.kind === 'say'; held++) count--;
  return count;
}

function ourRefs({ kind, text }: Entry, sent: readonly SentMessage[]): (string | undefined)[] {
  return kind === 'prompt'
    ? splitInjected(text, sent).flatMap((piece) => (piece.kind === 'ours' ? [piece.ref] : []))
    : [];
}

/** The same however the entry is wrapped, and wherever the screen cuts it. */
function keyOf(entry: Entry, sent: readonly SentMessage[]): number {
  const squash = (text: string): string => text.replace(/\s+/g, '');
  if (entry.kind === 'say') return hash(squash(entry.text.slice(-WORDS_CHARS)).slice(-60));
  if (entry.kind !== 'prompt') return unwrappedHash(entry.text + entry.output);
  return hash(`>${ourRefs(entry, sent).join()}${squash(ownWords(splitInjected(entry.text, sent))).slice(0, 50)}`);
}

function takeEntries(memory: AgentMemory, entries: Entry[], atRest: boolean, context: ScreenContext): void {
  const { now, sent, stepsReported } = context;
  for (const [index, entry] of entries.entries()) {
    const [previous, next] = [entries[index - 1], entries[index + 1]];
    if (isCall(entry)) takeCall(memory, entry, previous?.kind === 'say' ? previous.text : undefined, context);
    else if (entry.kind === 'prompt') notePrompt(memory, entry.text, now, sent);
    else if (entry.kind === 'question') memory.turn.question = keep(oneLine(entry.text), WORDS_CHARS);
    else if (entry.kind === 'interrupted' && !memory.turn.ours) memory.stirredAt = now;
    else if (entry.kind === 'compaction') takeCompaction(memory, now);
    else if (entry.kind === 'say' && !(next && isCall(next))) {
      noteResponse(memory);
      if (!stepsReported) noteStep(memory, { say: entry.text }, now);
      const isLast = entries.slice(index + 1).every(({ kind }) => kind === 'compaction' || kind === 'turn_end');
      if (next?.kind === 'turn_end' || (atRest && isLast)) noteClosing(memory, entry.text, now);
    }
  }
  if (atRest && entries.at(-1)?.kind === 'question') noteClosing(memory, memory.turn.question ?? '', now);
  const shown = entries
    .filter(({ kind }) => kind !== 'turn_end')
    .map((entry) => {
      const words = entry.kind === 'prompt' ? ownWords(splitInjected(entry.text, sent)) : entry.text;
      return words && `${entry.kind === 'prompt' ? '> ' : ''}${words}\n${entry.output}`;
    });
  appendLog(memory, shown.join('\n').split('\n').filter(Boolean));
}

/** A call that is still being drawn is no step yet, but a new one, or new output from it, is progress. */
function takeUnsettled(memory: AgentMemory, entries: Entry[], context: ScreenContext): void {
  const news = entries.filter((entry) => !memory.output.window.includes(keyOf(entry, context.sent)));
  if (news.length > 0) noteResponse(memory);
  if (news.length > 0 && !memory.turn.ours) resumeWork(memory, context.now);
  for (const call of entries.filter(isCall)) {
    noteAction(memory, context.now);
    memory.lastActivity = keep(call.text, LINE_CHARS);
    if (call.folded) takeFoldedCalls(memory, call, context);
    const named = !/^(?:Ran|Running|Explored|Read|Searched for) (?:\d|files)/.test(call.text);
    const lines = [
      ...(named ? [call.text.replace(/^(?:Running|Ran) /, '')] : []),
      ...call.output.split('\n').slice(-3),
    ];
    const unseen = lines.filter((line) => line && learn(memory, contentKey(line)));
    if (unseen.length > 0) noteProgress(memory, context.now);
  }
}

/** The end of the conversation, whatever blinks or ticks in it. */
function tailOf(entries: Entry[]): number {
  const last = entries.filter(({ kind }) => kind === 'say' || kind === 'call' || kind === 'summary').slice(-2);
  const text = last
    .map((entry) => `${entry.folded ?? ''}${entry.text.slice(-200)} ${entry.output.slice(-200)}`)
    .join(' ');
  return hash(
    maskVolatile(text)
      .replace(/[^\p{L}\p{N}]+/gu, '')
      .slice(-120),
  );
}
