const UNIT = '(?:[nµum]?s|secs?|seconds?|mins?|minutes?|hours?)';

const STARTS_WITH_DIGIT = [
  String.raw`\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?`,
  // A time, but not the line and column in "cart.js:41:22".
  String.raw`(?<![\w.]:)\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[AaPp][Mm])?\b`,
  String.raw`(?:\d{1,4}[dhm] ?){0,3}\d{1,9}(?:\.\d{1,9})?(?: ?${UNIT}|[hm]| ?[kKMG]?i?[Bb]/s)\b`,
  // Unix time, down to nanoseconds, and the forms of a file's name and of a web server's log.
  String.raw`1\d{9}(?:\.\d{1,9}|(?:\d{3}){0,3})\b`,
  String.raw`20\d{6}[T_-]\d{6}Z?\b|\d\d/[A-Z][a-z]{2}/\d{4}(?::\d\d){3}`,
  String.raw`0x[0-9a-fA-F]{6,16}\b`,
  // What a framework has left of its budget.
  String.raw`\d{1,9}(?= (?:turns|steps|iterations|commands|tokens) (?:left|remaining))`,
  // A shell's background job.
  String.raw`(?<=^\[)\d{1,3}\] \d{2,7}$`,
  // A process id: as syslog writes it, or after a word that says what the number is.
  String.raw`(?<=[a-z]\[)\d{1,7}(?=\]: )`,
  String.raw`(?<=\b(?:pid|PID|[Aa]ttempt|[Rr]etry|seed|(?:duration|elapsed)\w{0,12})"?[ :=#]{1,3})\d[\d.]{0,19}`,
].join('|');

const IDS = [
  String.raw`(?=[0-9a-f]{8})(?:.{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[0-9a-f]{8,64})\b`,
  String.raw`(?:req|msg|call|toolu)_(?=[A-Za-z]{0,40}\d)\w{8,60}`,
  String.raw`tmp[._-]?(?=[A-Za-z_]{0,10}\d)\w{6,12}\b`,
].join('|');

/** Every part is bounded, which keeps the search linear. */
const VOLATILE = new RegExp(String.raw`\b(?:(?=\d)(?:${STARTS_WITH_DIGIT})|${IDS})`, 'gm');

/** Replaces what changes by itself (times, durations, speeds, ids) with `#`. Counts such as "9 failed" stay. */
export function maskVolatile(text: string): string {
  return /\d/.test(text) ? text.replace(VOLATILE, '#') : text;
}
