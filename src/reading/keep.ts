import { maskVolatile } from '../domain/mask.ts';
import { redact, redactLines } from '../domain/redact.ts';
import { clip, oneLine } from '../domain/text.ts';

export const MAX_LOG_LINES = 100;
export const LINE_CHARS = 200;
export const WORDS_CHARS = 600;
/** Redaction looks this far past the cut, so that a secret is not kept because it was cut in half. */
const SECRET_CHARS = 300;

/** Text fit to be stored. */
export function keep(text: string, max: number): string {
  return clip(redact(text.slice(0, max + SECRET_CHARS)), max);
}

export function keepLines(lines: readonly string[]): string[] {
  const cut = lines.slice(-MAX_LOG_LINES).map((line) => line.slice(0, LINE_CHARS + SECRET_CHARS));
  return redactLines(cut).map((line) => clip(line, LINE_CHARS));
}

/** The point of a long message is at its end. */
export function keepEnd(words: string): string {
  const text = oneLine(redact(words.slice(-2 * WORDS_CHARS)));
  return text.length > WORDS_CHARS ? `…${text.slice(1 - WORDS_CHARS).toWellFormed()}` : text;
}

/** Appends, dropping the oldest entries past `max`. */
export function remember<Item>(list: Item[], item: Item, max: number): void {
  list.push(item);
  if (list.length > max) list.splice(0, list.length - max);
}

/** A digest that ignores wrapping and whatever changes by itself. */
export function contentKey(text: string): number {
  return unwrappedHash(maskVolatile(text));
}

/** FNV-1a of all but the white space, which is many times faster to skip than to take out. */
export function unwrappedHash(text: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 32) value = Math.imul(value ^ code, 0x01000193);
  }
  return value >>> 0;
}
