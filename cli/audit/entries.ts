import { readFileSync } from 'node:fs';
import { type CliWith, clisWith } from '../../src/clis/index.ts';
import { parseJson } from '../../src/domain/json.ts';
import type { AgentEvent } from '../../src/domain/observation.ts';
import { type Fields, isFields, timeOf } from '../../src/reading/events/json.ts';
import { readEventRecording } from '../../src/reading/recording.ts';
import type { ModelRequest } from '../../src/reading/usage/format.ts';
import type { TranscriptFile } from './find.ts';
import { linesOf, MAX_LINE_BYTES } from './lines.ts';

/** A file that is no CLI's transcript by this many lines is something else. */
const LINES_TO_RECOGNISE = 500;

/** What one line of a transcript tells. */
export interface Entry {
  at: number;
  cli: string;
  events: AgentEvent[];
  requests: ModelRequest[];
}

export interface Reading {
  onRead(bytes: number): void;
  onDamaged(): void;
}

/** Throws if the file cannot be read. It returns whether the file was a transcript. */
export function* entriesOf(file: TranscriptFile, reading: Reading): Generator<Entry, boolean> {
  const clis = clisWith('transcript');
  const waiting: Fields[] = [];
  let read: ((line: Fields) => Entry) | undefined;
  let count = 0;
  for (const text of linesOf(file.path, reading.onRead)) {
    if (++count === 1 && text?.trim() === '{') return yield* entriesOfDocument(file);
    if (!read && count > LINES_TO_RECOGNISE) return false;
    const line = text && parseJson(text);
    if (!isFields(line)) {
      if (read && text?.trim() !== '') reading.onDamaged();
      continue;
    }
    if (count === 1 && Array.isArray(line.messages)) return yield* entriesOfDocument(file);
    waiting.push(line);
    read ??= readerFor(clis.find(({ transcript }) => transcript.recognises(line)));
    if (!read) continue;
    for (const entry of waiting.splice(0).map(read)) if (entry.events.length + entry.requests.length > 0) yield entry;
  }
  return read !== undefined;
}

function readerFor(cli: CliWith<'transcript'> | undefined): ((line: Fields) => Entry) | undefined {
  if (!cli) return undefined;
  const [reader, memo] = [cli.transcript.reader(), {}];
  let at = 0;
  return (line) => {
    const events = reader.read(line);
    at = timeOf(line.timestamp) ?? events[0]?.at ?? at;
    return { at, cli: cli.name, events, requests: cli.usage?.read(line, memo) ?? [] };
  };
}

/** A session saved as one JSON document can only be read whole. */
function* entriesOfDocument({ path, bytes }: TranscriptFile): Generator<Entry, boolean> {
  if (bytes > 2 * MAX_LINE_BYTES) throw new Error('it is one JSON document, and too large to hold');
  const { cli = '', events = [], requests = [] } = readEventRecording(readFileSync(path, 'utf8')) ?? {};
  for (const event of events) yield { at: event.at, cli, events: [event], requests: requests.splice(0) };
  return events.length > 0;
}

/** The entries of several files, each in order of time, as one run. */
export function* merged(sources: Iterator<Entry>[]): Generator<Entry> {
  const heads: { entry: Entry; source: Iterator<Entry> }[] = [];
  const advance = (source: Iterator<Entry>): void => {
    const next = source.next();
    if (next.done) return;
    heads.splice(heads.findLastIndex(({ entry }) => entry.at > next.value.at) + 1, 0, { entry: next.value, source });
  };
  sources.forEach(advance);
  for (let head = heads.pop(); head; head = heads.pop()) {
    yield head.entry;
    advance(head.source);
  }
}
