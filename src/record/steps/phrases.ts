const FNV_START = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;
const BACKSLASH = 92;
const NEWLINE = 10;

const IS_ASCII_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/\w/.test(String.fromCharCode(code))));

/** Beyond ASCII, all is taken for a letter but the blocks of punctuation, box drawing and spinners. */
function isWordCode(code: number): boolean {
  return code < 128 ? IS_ASCII_WORD[code] === 1 : code >= 0xc0 && (code < 0x2000 || code > 0x2bff);
}

function combine(first: number, second: number, third: number): number {
  return (Math.imul(first, 0x9e3779b1) + Math.imul(second, 0x85ebca6b) + third) | 0;
}

/**
 * A number for each run of three words in a line, or a single one for a shorter line. Case and punctuation are ignored.
 * No phrase spans two lines, so old lines that have scrolled or changed places hold nothing new.
 */
export function phrasesOf(text: string): number[] {
  const phrases: number[] = [];
  const { length } = text;
  let words = 0;
  let first = 0;
  let second = 0;
  let word = FNV_START;
  let inWord = false;
  for (let i = 0; i <= length; i++) {
    const code = i < length ? text.charCodeAt(i) : NEWLINE;
    if (isWordCode(code)) {
      word = Math.imul(word ^ (code | 32), FNV_PRIME);
      inWord = true;
      continue;
    }
    if (inWord) {
      if (++words >= 3) phrases.push(combine(first, second, word));
      first = second;
      second = word;
      word = FNV_START;
      inWord = false;
    }
    // In a tool call's JSON, an escaped newline or tab parts words as a real one does.
    const escaped = code === BACKSLASH ? text[i + 1] : undefined;
    if (escaped === 'n' || escaped === 't') i++;
    if (code !== NEWLINE && escaped !== 'n') continue;
    if (words === 1 || words === 2) phrases.push(combine(0, first, second));
    words = first = second = 0;
  }
  return phrases;
}

/** The share of their phrases that two texts have in common, from 0 to 1. */
export function overlap(one: number[], other: number[]): number {
  const known = new Set(other);
  return one.filter((phrase) => known.has(phrase)).length / Math.max(1, one.length, other.length);
}
