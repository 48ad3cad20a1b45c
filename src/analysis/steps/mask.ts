const UNIT = '(?:ns|[µu]s|ms|s|secs?|seconds?|mins?|minutes?|hours?)';

/** Each is bounded, and all but the last start at a digit, which keeps the search linear and quick. */
const VOLATILE = new RegExp(
  [
    String.raw`\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?`,
    String.raw`\b(?<![\w.]:)\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[AaPp][Mm])?\b`,
    String.raw`\b(?:\d{1,4}[dhm] ?){0,3}\d{1,9}(?:\.\d{1,9})?(?: ?${UNIT}|[hm])\b`,
    String.raw`\b\d{1,9}(?:\.\d{1,9})? ?[kKMG]?i?[Bb]/s\b`,
    String.raw`\b1\d{9}(?:\d{3})?\b`,
    String.raw`\b0x[0-9a-fA-F]{6,16}\b`,
    String.raw`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`,
    String.raw`\b(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[0-9a-f]{8,64}\b`,
    String.raw`\b(?:pid|PID|[Aa]ttempt|[Rr]etry|seed|duration_ms|Chunk ID)"?[ :=#]{1,3}[\da-f.]{0,19}\d[\da-f]{0,9}`,
    String.raw`\b(?:req|msg|call|toolu)_(?=[A-Za-z]{0,40}\d)\w{8,60}|\btmp[._-]?(?=[A-Za-z_]{0,10}\d)\w{6,12}\b`,
  ].join('|'),
  'g',
);

/** Replaces what changes by itself (times, durations, speeds, ids) with `#`. Counts such as "9 failed" stay. */
export function maskVolatile(text: string): string {
  return /\d/.test(text) ? text.replace(VOLATILE, '#') : text;
}
