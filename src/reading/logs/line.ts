import { stripEscapes } from '../../domain/escapes.ts';
import { MAX_ROW_CHARS } from '../terminal/rows.ts';

export interface LogLine {
  /** What it says, without its time, level and other wrapping. */
  message: string;
  /** `trace`: part of a stack trace. `quiet`: a debug line. */
  kind: 'fatal' | 'error' | 'trace' | 'spinner' | 'quiet' | 'plain';
  /** Its own time, in Unix milliseconds. */
  at?: number;
}

/** The rest of a longer line is not read. */
const MAX_CHARS = { text: 3000, json: 10_000 };

/** How programs echo the keys that the tracker presses. */
const ECHOED_KEYS = /\^[[CU]|<(?:ESC|CTRL-\w)>/g;

const TIME =
  /^\[?(?:(\d{4})[-/](\d\d)[-/](\d\d)[T ])?(\d\d:\d\d:\d\d)(?:[.,](\d{1,9}))? ?(Z|[+-]\d\d:?\d\d)?\]?[ :|-]*/;
const LEVEL =
  /^(?:\[[\w .:-]{1,40}\] |[\w.]{1,40} - )??(?:\[(fatal|critical|error|warn(?:ing)?|info|debug|trace) ?\]|level=(\w{4,8}))[ :|-]*/i;
const BARE_LEVEL =
  /^(?:\[[\w .:-]{1,40}\] |[\w.]{1,40} - )?(FATAL|CRITICAL|ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE)\b[ :|-]*/;
const NUMBERED_LEVELS = ['trace', 'trace', 'debug', 'info', 'warn', 'error', 'fatal'];

const FATAL =
  /^(?:panic: |[Ff]atal (?:[Pp]ython )?error\b|Segmentation fault|(?:Uncaught|Unhandled) ?(?:[Ee]xception|[Pp]romise|[Rr]ejection|\w*Error)|Exception in thread "main"|thread 'main'.{0,20} panicked|MemoryError\b|Out of memory)|heap out of memory|OutOfMemoryError/;
const ERROR =
  /^\W{0,4}(?:[\w.]{0,80}(?:Error|Exception)(?: \[\w{1,40}\])?(?::|$)|(?:error|fatal)(?:\[\w{1,9}\])?:|FAIL(?:ED)?\b|npm (?:ERR!|error)|API Error|(?:Failed|Unable) to )|: error\b|\b(?:timed out|ETIMEDOUT|ECONNRE\w+|ENOENT|EACCES|command not found|[Pp]ermission denied|[Cc]onnection refused|[Tt]imeout (?:after|exceeded|waiting)|(?<!\d )failed(?::| with| after|\.?$))|\b[1-9]\d{0,5} failed\b/;
const PASSING = /^\W{0,4}(?:ok|PASS(?:ED)?)\b|^\s*[✓✔]/;
const TRACE =
  /^\s+(?:at \S|File ".*", line \d|\.\.\. \d+ more|[\^~]+$)|^at \S.*:\d+\)?$|^Traceback \(most recent|^goroutine \d|^Node\.js v\d/;
const SPINNER =
  /^[⠀-⣿◐◓◑◒] |^[·✢✳✶✻✽*|/\\-] \S+ing\b.{0,40}(?:…|\.\.\.)|^\S+ing(?:…|\.\.\.) ?[|/\\-]$|(?:…|\.\.\.) ?[([]?\d+(?:\.\d)?[hms]\b|esc to (?:interrupt|cancel,)/;

/** A line as a terminal would leave it: no colours, and only what was written after the last carriage return. */
export function printable(raw: string): string {
  const text = raw.slice(0, raw.startsWith('{') ? MAX_CHARS.json : MAX_CHARS.text).trimEnd();
  const shown = stripEscapes(text.slice(text.lastIndexOf('\r') + 1));
  return shown.replace(ECHOED_KEYS, '').trimEnd();
}

export function readLogLine(text: string): LogLine {
  const { message, level, at } = fromJson(text) ?? fromText(text.slice(0, MAX_ROW_CHARS));
  return { message: message.trim(), kind: kindOf(message, level?.toLowerCase()), at };
}

function kindOf(message: string, level: string | undefined): LogLine['kind'] {
  if (TRACE.test(message)) return 'trace';
  const text = message.trim();
  if (level === 'debug' || level === 'trace') return 'quiet';
  if (level === 'info') return 'plain';
  if (level === 'fatal' || level === 'critical' || FATAL.test(text)) return 'fatal';
  if (level === 'error' || (ERROR.test(text) && !PASSING.test(text))) return 'error';
  return SPINNER.test(text) ? 'spinner' : 'plain';
}

interface Fields {
  message: string;
  level?: string;
  at?: number;
}

function fromText(text: string): Fields {
  const time = TIME.exec(text);
  const rest = text.slice(time?.[0].length ?? 0);
  const level = LEVEL.exec(rest) ?? BARE_LEVEL.exec(rest);
  const [, year = '1970', month = '01', day = '01', clock, fraction = '', zone = 'Z'] = time ?? [];
  const at = Date.parse(`${year}-${month}-${day}T${clock}.${fraction.padEnd(3, '0').slice(0, 3)}${zone}`);
  return {
    message: rest.slice(level?.[0].length ?? 0),
    level: level?.[1] ?? level?.[2],
    at: time && !Number.isNaN(at) ? at : undefined,
  };
}

function fromJson(text: string): Fields | undefined {
  if (!text.startsWith('{') || !text.endsWith('}')) return undefined;
  let record: Record<string, unknown>;
  try {
    record = JSON.parse(text);
  } catch {
    return undefined;
  }
  const take = (...names: string[]): unknown => {
    const values = names.map((name) => record[name]);
    for (const name of names) delete record[name];
    return values.find((value) => value !== undefined && value !== null);
  };
  const level = take('level', 'severity', 'levelname', 'lvl');
  const time = take('time', 'timestamp', 'ts', '@timestamp');
  const error = take('err', 'error', 'exception');
  const cause = typeof error === 'object' && error && 'message' in error ? error.message : error;
  const words = [take('msg', 'message', 'event', 'text'), cause].filter((part) => typeof part === 'string');
  take('pid', 'hostname', 'stack', 'v', 'seq', 'id', 'attempt', 'requestId', 'request_id', 'durationMs');
  // The other fields may be all that tells one line from the next.
  const fields = Object.entries(record).flatMap(([name, value]) =>
    typeof value === 'object' ? [] : `${name}=${value}`,
  );
  const named = typeof level === 'number' ? NUMBERED_LEVELS[Math.floor(level / 10)] : level;
  return {
    message: [words.join(': '), ...fields].join(' ').slice(0, MAX_ROW_CHARS).trim() || text.slice(0, MAX_ROW_CHARS),
    level: typeof named === 'string' ? named : cause ? 'error' : undefined,
    at: instantOf(time),
  };
}

function instantOf(time: unknown): number | undefined {
  // Seconds and milliseconds since 1970 are told apart by size.
  const at =
    typeof time === 'number' ? (time < 1e11 ? time * 1000 : time) : typeof time === 'string' && Date.parse(time);
  return at && at > 0 && at < 1e14 ? Math.round(at) : undefined;
}
