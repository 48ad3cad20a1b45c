import { clisWith, cliWith } from '../clis/index.ts';
import { parseJson } from '../domain/json.ts';
import type { AgentEvent, Observation } from '../domain/observation.ts';
import { redact } from '../domain/redact.ts';
import { hash } from '../domain/text.ts';
import { type Fields, isFields, timeOf } from './events/json.ts';
import type { Run } from './events/run.ts';
import { overlapLength } from './overlap.ts';
import { unwrap } from './terminal/rows.ts';

const MAX_SEEN = 100;
/** A line may follow a container's name and a time. It is never indented, as a CLI draws a command's output. */
const PREFIX = /^(?:[\w.-]{1,60} +\| )?(?:\[?(\d[\w:.+ -]{0,40}?)\]? )?(?=\{")/;

/** What is remembered of a log that has turned out to be a headless run's stream. */
export interface Stream extends Run {
  cli: string;
  /** Digests of the lines last in view. */
  seen: number[];
  /** It is what the log or the screen is showing now. */
  live?: boolean;
  /** A transcript tells the same. */
  shadowed?: boolean;
}

function recordOf(line: string): Fields[] {
  const [prefix, time] = PREFIX.exec(line) ?? [];
  const record = prefix === undefined ? undefined : parseJson(line.slice(prefix.length));
  return isFields(record) ? [{ timestamp: record.written_at ?? time, ...record }] : [];
}

function streamOf(records: Fields[]): Stream | undefined {
  const cli = clisWith('stream').find(({ stream }) => records.some(stream.recognises));
  return cli && { cli: cli.name, calls: [], seen: [] };
}

function eventsOf(stream: Stream, record: Fields): AgentEvent[] {
  return cliWith('stream', stream.cli)?.stream.read(record, stream) ?? [];
}

/** The events of a whole saved stream, with its own times. Undefined if the lines are no stream. */
export function readStream(lines: string[]): { cli: string; events: AgentEvent[] } | undefined {
  const records = lines.flatMap(recordOf);
  const stream = streamOf(records);
  if (!stream) return undefined;
  const timed = (record: Fields): AgentEvent[] =>
    eventsOf(stream, record).map((event) => ({ ...event, at: timeOf(record.timestamp) }));
  return { cli: stream.cli, events: records.flatMap(timed) };
}

/** The new events in a live log or screen, if it is a stream. `known` is updated in place. */
export function followStream(
  known: Stream | undefined,
  { screen, logTail, newLogLines = [] }: Pick<Observation, 'screen' | 'logTail' | 'newLogLines'>,
): { stream: Stream; events: AgentEvent[]; inView: boolean; blank: boolean } | undefined {
  const lines = screen ? [...newLogLines, ...unwrap(screen.lines, screen.cols)] : (logTail ?? newLogLines);
  const records = lines.flatMap(recordOf);
  const stream = known ?? streamOf(records);
  if (!stream) return undefined;
  // A host redacts the lines that have scrolled off, which must still match what was on screen.
  const digests = records.map((record) => hash(redact(JSON.stringify(record))));
  const old = screen || logTail ? overlapLength(stream.seen, digests) : 0;
  if (digests.length > 0) stream.seen = digests.slice(-MAX_SEEN);
  const events = records.slice(old).flatMap((record) => eventsOf(stream, record));
  stream.words &&= redact(stream.words);
  return { stream, events, inView: records.length > 0, blank: lines.length === 0 };
}
