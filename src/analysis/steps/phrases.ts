const FNV_START = 0x811c9dc5;
const FNV_PRIME = 0x01000193;
const BACKSLASH = 92;

/** A text reduced to numbers that ignore case, spacing and punctuation. */
export interface Phrases {
  /** One for each run of three words, or a single one for a shorter text. */
  triples: number[];
  words: number;
}

function isWordCode(code: number): boolean {
  if (code >= 97) return code <= 122 || (code >= 0xc0 && (code < 0x2000 || code > 0x2bff));
  return (code >= 48 && code <= 57) || (code >= 65 && code <= 90) || code === 95;
}

function combine(first: number, second: number, third: number): number {
  return (Math.imul(first, 0x9e3779b1) + Math.imul(second, 0x85ebca6b) + third) | 0;
}

export function phrasesOf(text: string): Phrases {
  const triples: number[] = [];
  let words = 0;
  let first = 0;
  let second = 0;
  let word = FNV_START;
  let inWord = false;
  for (let i = 0; i <= text.length; i++) {
    const code = i < text.length ? text.charCodeAt(i) : 0;
    if (isWordCode(code)) {
      word = Math.imul(word ^ (code | 32), FNV_PRIME);
      inWord = true;
      continue;
    }
    // In a tool call's JSON, an escaped newline or tab parts words as a real one does.
    if (code === BACKSLASH && (text[i + 1] === 'n' || text[i + 1] === 't')) i++;
    if (!inWord) continue;
    if (++words >= 3) triples.push(combine(first, second, word));
    first = second;
    second = word;
    word = FNV_START;
    inWord = false;
  }
  if (words === 1 || words === 2) triples.push(combine(0, first, second));
  return { triples, words };
}

/** The share of `text`'s phrases that `earlier` has too, from 0 to 1. */
export function overlap(text: Phrases, earlier: Phrases): number {
  const known = new Set(earlier.triples);
  const shared = text.triples.filter((triple) => known.has(triple)).length;
  return shared / Math.max(1, text.triples.length, earlier.triples.length);
}
