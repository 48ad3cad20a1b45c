import { SECOND } from '../../domain/duration.ts';
import { maskVolatile } from '../../domain/mask.ts';
import type { SentMessage } from '../../domain/observation.ts';
import { redact } from '../../domain/redact.ts';
import { hash } from '../../domain/text.ts';
import { ourRefs, ownWords, splitInjected } from '../injected.ts';
import { unwrappedHash, WORDS_CHARS } from '../keep.ts';
import type { OutputCursor, ReadContext } from '../output.ts';
import { overlapLength } from '../overlap.ts';
import type { OutputEvent, Signs } from '../signs.ts';
import { callEvents, drawnCallEvents } from './calls.ts';
import type { Entry } from './entries.ts';
import type { CliView } from './read-cli.ts';

const WRITING_CHARS = 4000;
const MAX_LAP_ENTRIES = 8;
/** Where nothing on screen counts tokens, a busy CLI is taken to go round once in this time. */
const LAP_MS = 20 * SECOND;

const isCall = (entry?: Entry): boolean => entry?.kind === 'call' || entry?.kind === 'summary';

/** What a known CLI's screen adds to the last one. */
export function screenEvents(
  cursor: OutputCursor,
  { signs, entries }: CliView,
  context: ReadContext,
): { events: OutputEvent[]; signs: Signs } {
  const { sent } = context;
  const refsIn = ({ kind, text }: Entry): (string | undefined)[] => (kind === 'prompt' ? ourRefs(text, sent) : []);
  const readable = readableEntries(entries, sent);
  const atRest = signs.atPrompt && !signs.busy;
  const settled = readable.slice(0, atRest ? undefined : settledCount(readable));
  const keys = settled.map((entry) => keyOf(entry, sent));
  const fresh = settled.slice(overlapLength(cursor.window, keys));
  if (fresh.length > 0) cursor.window = keys;

  // What stands above our handoff is the old conversation, and has been dealt with.
  const resumed = cursor.framedBy ? 0 : fresh.findLastIndex((entry) => refsIn(entry).length > 0);
  const events = entryEvents(cursor, fresh.slice(Math.max(0, resumed)), atRest, context);
  for (const entry of entries.filter(({ queued }) => queued)) {
    for (const ref of refsIn(entry)) events.push({ kind: 'our_message', ref, queued: true });
  }
  for (const entry of readable.slice(settled.length)) {
    if (isCall(entry)) events.push(...drawnCallEvents(cursor, entry));
    else if (!cursor.window.includes(keyOf(entry, sent))) events.push({ kind: 'drawing' });
  }
  const tail = tailOf(entries);
  const unseen = fresh.length === 0 ? unseenLap(cursor, keys, signs, tail, context) : 0;
  const lap = unseen > 0 ? entryEvents(cursor, settled.slice(-unseen), false, context) : [];
  events.push(...lap.map((event) => (event.kind === 'result' ? { ...event, inferred: true } : event)));
  if (tail !== cursor.tail) events.push({ kind: 'activity' });
  cursor.tail = tail;

  const last = entries.at(-1);
  const { keys: _, ...hiddenCall } = cursor.hidden ?? { action: '', repeats: 0 };
  const more: Partial<Signs> = {
    untouched: signs.showsWelcome && atRest && readable.length === 0,
    hiddenCall: cursor.hidden && hiddenCall,
    callsInView: new Set(entries.filter(isCall).map(({ text }) => text)).size,
    writing: last?.kind === 'say' && !atRest ? redact(last.text.slice(-WRITING_CHARS)) : undefined,
  };
  return { events, signs: { ...signs, ...more } };
}

/** Of an entry cut off by the top of the screen, only a message or the turn's last words can be used. */
function readableEntries(entries: Entry[], sent: readonly SentMessage[]): Entry[] {
  return entries.flatMap((entry, index): Entry[] => {
    // However a CLI draws a message of ours, its "DONE:" is not the agent's.
    if (entry.kind === 'say' && !entry.cut) return [{ ...entry, text: ownWords(splitInjected(entry.text, sent)) }];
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
  if (isCall(entries.at(-1)) && !entries.at(-1)?.output) count--;
  while (isCall(entries[count - 1]) && entries[count - 1]?.running) count--;
  // The last words may still grow, or be the label of the call that the words before them lead to.
  for (let held = 0; held < 2 && entries[count - 1]?.kind === 'say'; held++) count--;
  return count;
}

/** The same however the entry is wrapped, and wherever the screen cuts it. */
function keyOf({ kind, text, output }: Entry, sent: readonly SentMessage[]): number {
  const squash = (words: string): string => words.replace(/\s+/g, '');
  if (kind === 'say') return hash(squash(text.slice(-WORDS_CHARS)).slice(-60));
  if (kind !== 'prompt') return unwrappedHash(text + output);
  return hash(`>${ourRefs(text, sent).join()}${squash(ownWords(splitInjected(text, sent))).slice(0, 50)}`);
}

function entryEvents(cursor: OutputCursor, entries: Entry[], atRest: boolean, context: ReadContext): OutputEvent[] {
  const events = entries.flatMap((entry, index): OutputEvent[] => {
    const { kind, text } = entry;
    const [previous, next] = [entries[index - 1], entries[index + 1]];
    if (isCall(entry)) {
      cursor.lastCallAt = context.now;
      return callEvents(cursor, entry, previous?.kind === 'say' ? previous.text : undefined);
    }
    if (kind === 'prompt') return [{ kind, text }];
    if (kind === 'interrupted') return [{ kind }];
    if (kind === 'compaction') return [{ kind, finished: true }];
    if (kind === 'say' && !text) return [];
    const isLast = atRest && entries.slice(index + 1).every((each) => /compaction|turn_end/.test(each.kind));
    if (kind === 'question') return [{ kind, text }, ...(isLast ? [{ kind: 'turn_end', text } as const] : [])];
    if (kind !== 'say' || isCall(next)) return [];
    if (isLast || next?.kind === 'turn_end') return [{ kind: 'turn_end', text }];
    // Gemini CLI draws no line at a turn's end, so only the next prompt shows that there was one.
    if (next?.kind === 'prompt') return [{ kind: 'say', text, mayBeLast: true }];
    cursor.lastCallAt = context.now;
    return [{ kind: 'result', step: { say: text } }];
  });
  const shown = entries.flatMap(({ kind, text, output }) => {
    const words = kind === 'prompt' ? ownWords(splitInjected(text, context.sent)) : text;
    return kind === 'turn_end' || !words ? [] : `${kind === 'prompt' ? '> ' : ''}${words}\n${output}`.split('\n');
  });
  return [...events, { kind: 'printed', lines: shown.filter(Boolean) }];
}

/** The end of the conversation, whatever blinks or ticks in it. */
function tailOf(entries: Entry[]): number {
  const last = entries.filter((entry) => entry.kind === 'say' || isCall(entry)).slice(-2);
  const text = last.map((each) => `${each.folded ?? ''}${each.text.slice(-200)} ${each.output.slice(-200)}`).join(' ');
  const letters = maskVolatile(text).replace(/[^\p{L}\p{N}]+/gu, '');
  return hash(letters.slice(-120));
}

/**
 * A screen that holds nothing but one repeating cycle looks the same after another lap.
 * Gives the length of that cycle, in entries, when there is reason to think that it has gone round again.
 */
function unseenLap(cursor: OutputCursor, keys: number[], signs: Signs, tail: number, context: ReadContext): number {
  const { before, now } = context;
  if (!signs.busy || !before.busy || signs.failure || signs.showsWelcome) return 0;
  // The first entry may be a prompt that the CLI pins to the top.
  const length = lapLength(keys.slice(1));
  const laps = length > 0 ? Math.floor(keys.length / length) : 0;
  if (signs.tokens !== undefined) {
    if (before.tokens === undefined || before.tokens === signs.tokens) return 0;
    // On a screen too small for two laps, a step that ended and changed nothing was the one in view.
    return laps >= 2 ? length : Number(signs.countsPerStep === true && !signs.command && tail === cursor.tail);
  }
  if (signs.command || laps < 2) return 0;
  const moved = before.command !== undefined || tail !== cursor.tail;
  return moved || (laps >= 3 && now - (cursor.lastCallAt ?? now) >= LAP_MS) ? length : 0;
}

function lapLength(keys: number[]): number {
  for (let length = 1; length <= MAX_LAP_ENTRIES && length < keys.length; length++) {
    if (keys.every((key, index) => index < length || key === keys[index - length])) return length;
  }
  return 0;
}
