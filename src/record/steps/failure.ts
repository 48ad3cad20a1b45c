import { maskVolatile } from '../../domain/mask.ts';
import type { Step } from '../../domain/observation.ts';
import { clip, hash, oneLine } from '../../domain/text.ts';
import { onlyLooks } from '../../reading/events/shell.ts';
import type { Intent } from './intent.ts';
import { phrasesOf } from './phrases.ts';

/** How much of a line is read on each side of the word that marks it. */
const LINE_REACH = 300;

/** A quick first pass: every line that the patterns below can match holds one of these. */
const CANDIDATE = new RegExp(
  [
    "error|exception|fail|fatal|panic|not |n't|no such|denied|refused|rejected|invalid|unable|timed out|err!",
    'usage:|unknown|unrecogni|wrong|incorrect|killed|segmentation|dumped|unauthorized|forbidden|unavailable|bad ',
    'enoent|eacces|eperm|eaddr|econn|[*]{3} |expected|received|actual|undefined|assert|reset|in use',
  ].join('|'),
  'gi',
);
/** A line that names its error. */
const NAMED =
  /(?:Error|Exception)(?: \[\w{1,40}\])?: |(?:^|[\s>])(?:error|ERROR|fatal|FATAL|panic)(?:\[\w{1,9}\]| TS\d{1,5})?:|^Error \w|\bpanicked at /;
const GENERAL = new RegExp(
  [
    String.raw`\b(?:FAIL|FAILED|FAILURE|ERROR)\b|\bERR!|^not ok\b|^\W{0,9}(?:[Ee]rror|Failure|Failed)\b|\bError [1-9]`,
    String.raw`\b[1-9]\d{0,5} (?:failed|failing|errors?)\b|\b(?:[a-z]{2,20} failed|[Ff]ailed to|[Uu]nable to)\b`,
    String.raw`\b(?:not found|[Nn]o such (?:file|tool)|[Pp]ermission denied|[Cc]onnection refused|timed out|syntax error|(?:already|is) in use)\b`,
    String.raw`\b(?:[Ii]nvalid (?:option|argument|input)|[Cc]annot \w{2,20}|[Cc]ould not|did not(?! (?:produce|print|return) any)|does not exist)\b`,
    String.raw`^(?:denied|unauthorized|forbidden):|\b(?:is|was) (?:denied|rejected|refused)\b|\[(?:remote )?rejected\]`,
    String.raw`\b[45]\d\d\b.{1,16}(?:Bad Request|Bad Gateway|Unauthorized|Forbidden|Not Found|Internal Server|Service Unavailable)\b`,
    String.raw`: undefined(?::| reference)|\b(?:AssertionError$|[Cc]onnection reset\b)|^Exception in |^Received: |^\W{0,3}fail [1-9]|^\{"error": ?["{]`,
    String.raw`^(?:[Uu]sage:|Unknown |Unrecogni[sz]ed |Wrong |Incorrect\b|Killed$)`,
    String.raw`\bE(?:NOENT|ACCES|PERM|ADDRINUSE|CONN[A-Z]{4,9})\b|\bSegmentation fault|\bcore dumped|^make\S{0,4} \*{3}`,
  ].join('|'),
);
/** What a failed assertion got, which tells one failure from the next. */
const DETAIL = /^\W{0,12}(?:expected|received|actual|E +assert)\b/i;
/** Source code and search hits that only mention errors. */
const QUOTED_CODE =
  /^(?:Line )?\d{1,6}[\t:→ ]|^(?:[#*+>]\s|\/[/*]|(?:raise|throw|except|catch|print|return|if|class|def)\b)/;
const ASIDE = /\b(?:warn(?:ing)?|deprecat\w{1,5}|hint|note):|\bwarn\b/i;
const POSITION = /:\d{1,6}(?::\d{1,4})?\b|\bline \d{1,6}|\(\d{1,6},\d{1,4}\)/g;
/** A number that counts something, such as "120 rows", "rows: 120" or "120/500". Otherwise, any word. */
const COUNT_OR_WORD = /([a-z]+s[:=] ?\d+|\d+(?:%|\/\d+| (?:of|fail\w*|passed|[a-z]+s)\b))|[\w-]+/g;

export interface Failure {
  /** The line that says most about it. Empty when the step failed without a word. */
  line: string;
  /** That line's digest, whatever its times and line numbers. */
  id: number;
  /** The phrases of every line that describes the failure. */
  phrases: number[];
  /** How many lines describe it. */
  size: number;
}

function candidateLines(output: string): string[] {
  const lines: string[] = [];
  CANDIDATE.lastIndex = 0;
  for (let match = CANDIDATE.exec(output); match; match = CANDIDATE.exec(output)) {
    const before = output.slice(Math.max(0, match.index - LINE_REACH), match.index);
    const after = output.slice(match.index, match.index + LINE_REACH);
    // A heading such as "Script error:" says nothing without the line after it.
    const end = after.search(/(?<!:)\n|$/);
    lines.push((before.slice(before.lastIndexOf('\n') + 1) + after.slice(0, end)).trim());
    CANDIDATE.lastIndex = match.index + end;
  }
  return lines.filter((line) => !QUOTED_CODE.test(line) && !ASIDE.test(line));
}

function steady(line: string): string {
  return maskVolatile(line).replace(POSITION, '');
}

/** An output's digest without any word that could be a process, port, thread or scratch file. Counts stay. */
export function shapeOf(output: string): number {
  const withoutId = (word: string, count?: string): string =>
    !count && word.length > 2 && /\d/.test(word) ? '#' : word;
  return hash(maskVolatile(output).replace(COUNT_OR_WORD, withoutId));
}

/** The part of an output that may report a failure. What an edit or a read shows is someone else's text. */
function ownWords(intent: Intent, output: string): string {
  if (intent === 'edit') return /^.*(?::\n.*)?/.exec(output)?.[0] ?? '';
  return (intent === 'look' || intent === 'aside') && output.split('\n', 3).length > 2 ? '' : output;
}

/** Reads a failure from a step's output. The source's own word, or an exit code, outranks the wording. */
export function failureOf({ action = '', output = '', failed }: Step, intent: Intent): Failure | undefined {
  // A pipe into `tail` hides the exit code, so after one a named error still counts.
  if (failed === false && !action.includes('|')) return undefined;
  const searched = intent === 'look' && onlyLooks(action);
  const candidates = candidateLines(failed && !searched ? output : ownWords(intent, output));
  const named = candidates.filter((line) => NAMED.test(line));
  if (failed === false && named.length === 0) return undefined;
  const general = candidates.filter((line) => GENERAL.test(line));
  // A search that finds nothing, or a diff that finds something, exits with 1.
  if ((!failed || searched) && named.length + general.length === 0) return undefined;
  const line = named.at(-1) ?? general.at(-1) ?? output.slice(output.lastIndexOf('\n') + 1);
  const lines = new Set([line, ...named, ...general, ...candidates.filter((candidate) => DETAIL.test(candidate))]);
  const phrases = [...lines].flatMap((part) => phrasesOf(steady(part)));
  return { line: clip(oneLine(line), 200), id: hash(steady(line)), phrases, size: lines.size };
}
