import { parseSpan } from './reset-time.ts';
import type { Signs } from './signs.ts';

/** A bare "context 5%" is left alone: in a user's own status line it may mean either. */
const LEFT =
  /(\d{1,3})% (?:until auto-compact|context (?:left|remaining))|context(?: left until auto-compact:| left:| remaining:| low \(|:?(?= \d+% (?:left|remaining))) ?(\d{1,3})%/i;
const USED = /(\d{1,3})% context used|context\b[^%]{0,160}?(\d{1,3})% (?:used|full)/i;
const USED_OF_WINDOW = /(\d{1,4}(?:\.\d)?)([KM]) \((\d{1,3})%\)/;
const USUAL_WINDOW = 200_000;

/** The share of the context that is left, after the tokens that the CLI keeps back for a reply. */
export function contextLeftIn(text: string, reservedTokens = 0): number | undefined {
  const left = LEFT.exec(text);
  if (left) return Math.min(100, Number(left[1] ?? left[2]));
  const sized = USED_OF_WINDOW.exec(text);
  const plain = USED.exec(text);
  const percent = Number(sized?.[3] ?? plain?.[1] ?? plain?.[2]);
  if (Number.isNaN(percent)) return undefined;
  const window = sized && percent > 0 ? (scaled(sized[1], sized[2]) * 100) / percent : USUAL_WINDOW;
  const usable = Math.max(0.5, 1 - reservedTokens / Math.max(1, window));
  return Math.max(0, Math.round(100 - percent / usable));
}

/** The token count and the timer in a spinner's line. */
export function readSpinner(text: string): Pick<Signs, 'tokens' | 'turnMs'> {
  const tokens = /(\d{1,9}(?:\.\d)?)([km]?) tokens/i.exec(text) ?? USED_OF_WINDOW.exec(text);
  const timer = /[(·•,] ?(\d{1,3}[hms]\b.{0,12})/.exec(text)?.[1];
  return { tokens: tokens ? scaled(tokens[1], tokens[2]) : undefined, turnMs: timer ? parseSpan(timer) : undefined };
}

function scaled(count = '', unit = ''): number {
  return Math.round(Number(count) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1));
}
