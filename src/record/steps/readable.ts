import { stripEscapes } from '../../domain/escapes.ts';

/** Of a longer text, the start and the end are read. */
const MAX_TEXT = 16_000;
/** How much of a broken line is dropped on each side of a cut. */
const MAX_BROKEN = 160;

const OMISSION = /(?:\.\.\.|…) ?\d{1,9} (?:char|byte|token)[^\n]{0,60}?(?:\.\.\.|…)/;

export function readable(text: string | undefined): string {
  if (!text) return '';
  const kept = text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT / 2)}\n${text.slice(-MAX_TEXT / 2)}` : text;
  return stripEscapes(kept).trim();
}

/** Takes out a notice that text was left out, and the broken lines beside it, which shift as the text scrolls. */
export function withoutOmission(text: string): string {
  const notice = OMISSION.exec(text);
  if (!notice) return text;
  const before = text.slice(0, notice.index).replace(/\[$/, '').trimEnd();
  const after = text.slice(notice.index + notice[0].length).replace(/^\]?\s*/, '');
  const end = Math.max(0, before.lastIndexOf('\n'), before.length - MAX_BROKEN);
  return `${before.slice(0, end)}\n${after.slice(after.slice(0, MAX_BROKEN).search(/\n|$/))}`;
}
