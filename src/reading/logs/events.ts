import { hash } from '../../domain/text.ts';
import { contentKey } from '../keep.ts';
import type { OutputCursor } from '../output.ts';
import { overlapLength } from '../overlap.ts';
import type { OutputEvent } from '../signs.ts';
import { MAX_ROWS } from '../terminal/rows.ts';
import { type LogLine, readLogLine } from './line.ts';
import type { PlainView } from './read-plain.ts';

/** This many lines after a message of ours are its reply, not work. */
export const REPLY_LINES = 2;
export const CONTEXT_METER = /^\W{0,4}(?:context\b|\d{1,3}% (?:context|until auto))/i;
/** An error is the same one whichever try or item it is counted as, as in "[3/10]". */
const COUNTER = /[[(]\d{1,6}(?:\/| of )\d{1,6}[\])]/;

/** What is new in a log or an unknown program's screen. `overlaps`: the view may repeat the end of the last one. */
export function plainEvents(cursor: OutputCursor, view: PlainView, overlaps: boolean): OutputEvent[] {
  const { items, unfinished, signs } = view;
  const keys = items.map(({ text }) => hash(text));
  const known = overlaps ? overlapLength(cursor.window, keys) : 0;
  const before = new Set(cursor.window);
  if (keys.length > 0) cursor.window = keys.slice(-MAX_ROWS);

  // A program that redraws in place changes lines above those that stay. The top line may be half of an old one.
  const redrawn = items.slice(1, known).filter(({ kind, text }) => kind === 'line' && !before.has(hash(text)));
  const added = items.slice(known);
  return [
    contentOf(redrawn.map(({ text }) => text)),
    ...added.map((item): OutputEvent => {
      if (item.kind === 'ours') return { kind: 'our_message', ref: item.ref, replyLines: REPLY_LINES };
      if (item.kind === 'prompt') return { kind: 'prompt', text: item.text };
      return { kind: 'line', text: item.text, beforePrompt: signs.atPrompt && item === items.at(-1) };
    }),
    contentOf(unfinished ? [unfinished] : []),
    { kind: 'printed', lines: added.flatMap(({ kind, text }) => (kind === 'ours' ? [] : [text])) },
  ];
}

/** Rows that have scrolled off a screen that is not sent again. They are its past, so they declare nothing. */
export function scrolledEvents(cursor: OutputCursor, { items }: PlainView): OutputEvent[] {
  const shown = new Set(cursor.window);
  const lines = items.flatMap(({ kind, text }) => (kind === 'line' && !shown.has(hash(text)) ? [text] : []));
  return [contentOf(lines), { kind: 'printed', lines }];
}

function contentOf(lines: string[]): OutputEvent {
  return { kind: 'content', keys: lines.flatMap((line) => newsKey(readLogLine(line)) ?? []), counts: true };
}

/** Of a spinner, only what is left without its glyph, verb, timer and counters can be news. */
export function newsKey({ kind, message }: LogLine): number | undefined {
  const text =
    kind === 'spinner' ? message.replace(/^\W*(?:\S+ing(?:…|\.+|$))?|\([^)]{0,120}\)?|[|/\\.…-]+$/g, '') : message;
  // A test runner may show its progress as nothing but a growing row of dots.
  const hasContent = /[\p{L}\p{N}]{2}|^\S{4}/u.test(text) && !CONTEXT_METER.test(text);
  return hasContent ? contentKey(kind === 'error' ? text.replace(COUNTER, '') : text) : undefined;
}
