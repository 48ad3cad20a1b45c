import { stripEscapes } from '../../domain/escapes.ts';
import { maskVolatile } from '../../domain/mask.ts';
import { redact } from '../../domain/redact.ts';
import { hash } from '../../domain/text.ts';

export const MAX_CHARS = { name: 200, action: 1000, words: 1500, output: 2000, prompt: 100_000 };

const MARK_CHARS = 24;

/** Letters, which nothing downstream takes for a time or an id and masks. */
function digestOf(text: string): string {
  return [...hash(text).toString(20)].map((digit) => 'ghijklmnopqrstuvwxyz'[Number.parseInt(digit, 20)]).join('');
}

/**
 * Redacted plain text of at most `max` characters. A longer one keeps its start and its end, with a digest of the
 * whole between them, so that texts which differ only in the middle stay different.
 */
export function shorten(raw: string, max: number): string {
  const text = redact(stripEscapes(raw)).trim();
  if (text.length <= max) return text;
  const half = Math.floor((max - MARK_CHARS) / 2);
  // Whole lines where they are short enough, so that a timer gaining a digit seldom moves the cut.
  const head = text.slice(0, half);
  const tail = text.slice(-half);
  const [headEnd, tailStart] = [head.lastIndexOf('\n'), tail.indexOf('\n')];
  return [
    headEnd > half / 2 ? head.slice(0, headEnd) : head,
    `[… cut ${digestOf(maskVolatile(text))} …]`,
    tailStart < half / 2 ? tail.slice(tailStart + 1) : tail,
  ]
    .join('\n')
    .toWellFormed();
}
