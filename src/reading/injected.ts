import { MESSAGE_MARK, type SentMessage } from '../domain/observation.ts';

/** Text with what the tracker and the broker typed set apart. `relay` heads a message from someone else. */
export type Piece =
  | { kind: 'text'; text: string }
  | { kind: 'ours'; ref?: string }
  | { kind: 'relay'; from: string }
  | { kind: 'boilerplate' };

interface Span {
  start: number;
  end: number;
  piece: Piece;
}

const squash = (text: string): string => text.replace(/\s+/g, '');

const MARK = squash(MESSAGE_MARK);
const REF = /\(ref([a-z]{3,12})\)/g;
/** Our references have no vowels, which tells one that is no longer remembered from "(refunds)". */
const REF_SHAPE = /^[^aeiouy]{5}$/;
const MESSAGE_CHARS = 700;
const BLOCKS: [open: string, close: string][] = [
  ['<system-reminder>', '</system-reminder>'],
  ['[agent-relay]DEGRADED', 'enablefleetcapabilities.'],
];
const ROW_CHARS = 120;
const BLOCK_CHARS = 1500;
const RELAY_HEADER = /Relaymessagefrom([^[\]]{1,80})\[[^[\]]{1,120}\]:/g;
/** Most text holds none of these, however it is wrapped, and need not be squashed at all. */
const ANY_INJECTION = new RegExp(
  [MARK, '(ref', 'system-reminder>', 'agent-relay', 'Relaymessagefrom', 'fleetcapabilities']
    .map((word) => [...word].map((letter) => letter.replace(/\W/, '\\$&')).join('\\s*'))
    .join('|'),
);

/** Terminals wrap text anywhere and cut it off at the top, so the search ignores white space and allows half a block. */
export function splitInjected(text: string, sent: readonly SentMessage[]): Piece[] {
  if (!ANY_INJECTION.test(text)) return [{ kind: 'text', text }];
  const squashed = squash(text);
  const spans = [...ourSpans(squashed, sent), ...blockSpans(squashed), ...headerSpans(squashed)];
  spans.sort((a, b) => a.start - b.start || b.end - a.end);

  const positionOf = locator(text);
  const pieces: Piece[] = [];
  let done = 0;
  const keepUntil = (end: number): void => {
    if (end <= done) return;
    pieces.push({ kind: 'text', text: text.slice(positionOf(done), positionOf(end - 1) + 1) });
  };
  for (const span of spans) {
    if (span.end <= done) continue;
    keepUntil(span.start);
    if (span.piece.kind === 'ours' && pieces.at(-1)?.kind === 'relay') pieces.pop();
    pieces.push(span.piece);
    done = span.end;
  }
  keepUntil(squashed.length);
  return pieces;
}

/** The references of our messages in a prompt. One that is cut off before its reference has none. */
export function ourRefs(text: string, sent: readonly SentMessage[]): (string | undefined)[] {
  return splitInjected(text, sent).flatMap((piece) => (piece.kind === 'ours' ? [piece.ref] : []));
}

/** What is left of a prompt or a draft once everything injected is taken out. */
export function ownWords(pieces: readonly Piece[]): string {
  return pieces
    .flatMap((piece) => (piece.kind === 'text' ? [piece.text] : []))
    .join('\n')
    .trim();
}

/** Finds where the nth character that is not white space stands in `text`. It is asked in rising order. */
function locator(text: string): (nth: number) => number {
  const word = /\S+/g;
  let passed = 0;
  return (nth) => {
    while (passed <= nth) passed += word.exec(text)?.[0].length ?? Number.POSITIVE_INFINITY;
    return word.lastIndex - (passed - nth);
  };
}

function ourSpans(squashed: string, sent: readonly SentMessage[]): Span[] {
  const [head = '', ...bodies] = squashed.split(MARK);
  const spans: Span[] = [];
  const refsIn = (text: string): RegExpExecArray[] => [...text.matchAll(REF)];
  const wasSent = ([, ref]: RegExpExecArray): boolean => sent.some((message) => message.ref === ref);
  const tail = refsIn(head.slice(0, MESSAGE_CHARS)).find(wasSent);
  if (tail) spans.push({ start: 0, end: tail.index + tail[0].length, piece: { kind: 'ours', ref: tail[1] } });

  const known = bodies.length > 0 ? sent.map(({ ref, text }) => ({ ref, body: squash(text).slice(MARK.length) })) : [];
  let start = head.length;
  for (const body of bodies) {
    const refs = refsIn(body);
    const ref = refs.find(wasSent) ?? refs.find(([, letters = '']) => REF_SHAPE.test(letters));
    // With no reference the message is still being typed, or a spinner has drawn over its end.
    const begun = ref ? undefined : known.findLast((message) => body.startsWith(message.body.slice(0, 60)));
    const length = ref
      ? ref.index + ref[0].length
      : Math.min(body.length, begun ? shownLength(body, begun.body) : MESSAGE_CHARS);
    spans.push({ start, end: start + MARK.length + length, piece: { kind: 'ours', ref: ref?.[1] ?? begun?.ref } });
    start += MARK.length + body.length;
  }
  return spans;
}

/** As much as matches the message, or all of it if only its last row or so differs. */
function shownLength(shown: string, message: string): number {
  let length = 0;
  while (length < message.length && shown[length] === message[length]) length++;
  return message.length - length <= ROW_CHARS ? message.length : length;
}

function blockSpans(squashed: string): Span[] {
  const piece = { kind: 'boilerplate' } as const;
  const spans: Span[] = [];
  for (const [open, close] of BLOCKS) {
    const [head = '', ...bodies] = squashed.split(open);
    const closed = head.slice(0, BLOCK_CHARS).indexOf(close);
    if (closed >= 0) spans.push({ start: 0, end: closed + close.length, piece });
    let start = head.length;
    for (const body of bodies) {
      const end = body.slice(0, BLOCK_CHARS).indexOf(close);
      const unfinished = body.length < BLOCK_CHARS ? body.length : 0;
      spans.push({ start, end: start + open.length + (end < 0 ? unfinished : end + close.length), piece });
      start += open.length + body.length;
    }
  }
  // The middle of the reply instructions, in an input box too small to show either end.
  const middle =
    spans.length === 0 && squashed.length < BLOCK_CHARS && /Fordirectrepliesto.{1,80}mcp__agent-relay/.test(squashed);
  return middle ? [{ start: 0, end: squashed.length, piece }] : spans;
}

function headerSpans(squashed: string): Span[] {
  return [...squashed.matchAll(RELAY_HEADER)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    piece: { kind: 'relay', from: match[1] ?? '' },
  }));
}
