import { clisWith } from '../clis/index.ts';
import { SECOND } from '../domain/duration.ts';
import { parseJson } from '../domain/json.ts';
import type { AgentEvent } from '../domain/observation.ts';
import { type Fields, fieldsOf, isFields, numberOf, timeOf } from './events/json.ts';
import { readHook } from './hooks.ts';
import { readStream } from './streams.ts';
import { createTranscriptReader } from './transcripts.ts';
import type { ModelRequest } from './usage/format.ts';
import { requestsIn } from './usage/requests.ts';

export interface EventRecording {
  cli: string;
  /** In order, with times that never go back. */
  events: (AgentEvent & { at: number })[];
  /** The numbers of the lines that should be JSON and are not. */
  damaged: number[];
  requests: ModelRequest[];
}

/** A hook stream has a payload on each line, bare or as `{received_at, payload}`. */
function payloadOf(line: Fields): Fields | undefined {
  return [line, fieldsOf(line.payload)].find((fields) => typeof fields.hook_event_name === 'string');
}

/** Claude Code's payloads are the ones that the others copied, and have no mark of their own. */
function hookCli(payloads: Fields[]): string {
  return clisWith('hooks').find(({ hooks }) => hooks.recognises && payloads.some(hooks.recognises))?.name ?? 'claude';
}

function transcriptCli(line: Fields): string | undefined {
  return clisWith('transcript').find(({ transcript }) => transcript.recognises(line))?.name;
}

function hookEvents(cli: string, line: Fields): AgentEvent[] {
  const payload = payloadOf(line);
  const hook = readHook(cli, payload);
  const at = timeOf(line.received_at) ?? numberOf(line.received_at) ?? timeOf(payload?.timestamp);
  return 'error' in hook ? [] : hook.events.map((event) => ({ ...event, at }));
}

/** A subagent's own file is read as an agent's whose session ends with its answer. */
function promoted(events: AgentEvent[]): AgentEvent[] {
  const last = events.at(-1);
  if (!last?.subagent || events.some((event) => event.subagent !== last.subagent)) return events;
  const own = events.map((event) => ({ ...event, subagent: undefined }));
  return last.kind === 'turn_end' ? [...own, { kind: 'session_end', onPurpose: false, at: last.at }] : own;
}

/** An event with no time of its own comes a second after the last. */
function inOrder(events: AgentEvent[]): EventRecording['events'] {
  let at = events.find((event) => event.at !== undefined)?.at ?? 0;
  return promoted(events).map((event) => {
    at = Math.max(at, event.at ?? at + SECOND);
    return { ...event, at };
  });
}

interface Read {
  cli: string;
  events: AgentEvent[];
}

function readDocument(text: string): Read | undefined {
  const document = fieldsOf(parseJson(text));
  for (const { name, readDocument } of clisWith('readDocument')) {
    const events = readDocument(document);
    if (events) return { cli: name, events };
  }
  return undefined;
}

function readHooks(lines: Fields[]): Read | undefined {
  const payloads = lines.map(payloadOf).filter((payload) => payload !== undefined);
  if (payloads.length === 0) return undefined;
  const cli = hookCli(payloads);
  return { cli, events: lines.flatMap((line) => hookEvents(cli, line)) };
}

function readTranscript(lines: Fields[], rows: string[]): Read | undefined {
  const cli = lines.map(transcriptCli).find((found) => found !== undefined);
  if (!cli) return undefined;
  const reader = createTranscriptReader(cli);
  return { cli, events: rows.flatMap((row) => reader.read(row)) };
}

/** The events of a transcript, an export, a hook stream or a headless run's output. Undefined for any other text. */
export function readEventRecording(text: string): EventRecording | undefined {
  const whole = readDocument(text);
  if (whole)
    return { cli: whole.cli, events: inOrder(whole.events), damaged: [], requests: requestsIn(whole.cli, [text]) };
  const rows = text.split(/\r\n?|\n/).map((row) => row.trim());
  const parsed = rows.map((row) => (row.startsWith('{') ? parseJson(row) : undefined));
  const lines = parsed.filter(isFields);
  const stream = readStream(rows);
  const read = readHooks(lines) ?? stream ?? readTranscript(lines, rows);
  if (!read) return undefined;
  // A stream may have the CLI's own warnings among its lines.
  const isExpected = (row: string): boolean => (read === stream ? row.startsWith('{') : row !== '');
  const damaged = rows.flatMap((row, index) => (isExpected(row) && !parsed[index] ? index + 1 : []));
  return { cli: read.cli, events: inOrder(read.events), damaged, requests: requestsIn(read.cli, rows) };
}
