import { withoutOmission } from './readable.ts';

/** How many lines at each end of an output may be the framework's own. */
const EDGE_LINES = 6;
const MAX_FRAME_LINE = 200;
/** How much of a typed line must be seen after a prompt, since a terminal wraps the rest. */
const ECHO_LENGTH = 30;
const MAX_JSON_DEPTH = 3;

const EXIT_NOTICE =
  /^\W{0,9}(?:[a-z]{1,12}\W{1,3}){0,4}(?:exit(?:ed with)?[ _](?:code|status)|return[ _]?code)\W{1,3}(\d{1,3})(?:<\/\w{1,20}>|\W{0,9})$/i;
const PROMPT = /^(?:\(\S{1,40}\) )?(?:[\w[][^\s$#]{0,80}(?: \S{1,60}\])?)?[$#](?: |$)/;
const TAG = /^<\/?\w{1,30}>$/;
/** A remark in brackets, such as the working folder. One with a count in it may be a program's progress. */
const NOTE = /^[[(](?!Err)[A-Z][a-z]{1,20}(?: [a-z]{1,20}){1,9}(?:: [^\s\d]\S*)?\.?[\])]$/;

/** What a command printed, without what an agent framework or a terminal put round it. */
export interface Unwrapped {
  text: string;
  /** By its exit code, where one is given. */
  failed?: boolean;
}

function fieldsOf(value: object, depth: number): string[] {
  return Object.entries(value).flatMap(([key, field]) => {
    if (typeof field === 'string' && /^(?:output|stdout|stderr|result|content|text)$/.test(key)) return [field];
    if (/^(?:duration|elapsed)/.test(key)) return [];
    if (field instanceof Object && depth < MAX_JSON_DEPTH) return fieldsOf(field, depth + 1);
    return [`${key}: ${typeof field === 'string' ? field : JSON.stringify(field)}`];
  });
}

/** A result given as a JSON object, a field to a line. One that was cut short only has its line breaks restored. */
function withoutJson(output: string): string {
  if (!/^\{\s*"/.test(output)) return output;
  try {
    return fieldsOf(JSON.parse(output), 0).join('\n');
  } catch {
    return output.replaceAll('\\n', '\n');
  }
}

/** A whole screen also shows earlier commands' results, and the typing of this one. */
function withoutScrollback(lines: string[], action: string): string[] {
  const typed = action.split('\n').map((line) => line.trim().slice(0, ECHO_LENGTH));
  const [first = ''] = typed;
  const start = first
    ? lines.findLastIndex((line) => PROMPT.test(line) && line.replace(PROMPT, '').startsWith(first))
    : -1;
  if (start < 0) return lines;
  const known = new Set(typed);
  const isEcho = (line: string): boolean =>
    PROMPT.test(line) || (line.startsWith('> ') && known.has(line.slice(2).trim().slice(0, ECHO_LENGTH)));
  return lines.slice(start).filter((line) => !isEcho(line));
}

function isFrame(line: string): boolean {
  return TAG.test(line) || NOTE.test(line) || PROMPT.exec(line)?.[0] === line;
}

export function unwrap(action: string, output: string): Unwrapped {
  const lines = withoutScrollback(withoutOmission(withoutJson(output)).split('\n'), action);
  let failed: boolean | undefined;
  const kept = lines.filter((whole, index) => {
    const atEdge = index < EDGE_LINES || index >= lines.length - EDGE_LINES;
    if (!atEdge || whole.length > MAX_FRAME_LINE) return true;
    const line = whole.trim();
    const code = EXIT_NOTICE.exec(line)?.[1];
    if (code !== undefined) failed ??= code !== '0';
    return code === undefined && !isFrame(line);
  });
  return { text: kept.join('\n').trim(), failed };
}
