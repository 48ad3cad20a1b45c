import { clisWith } from '../clis/index.ts';
import { SECOND } from '../domain/duration.ts';
import { parseJson } from '../domain/json.ts';
import type { AgentEvent } from '../domain/observation.ts';
import { type Fields, fieldsOf, isFields, numberOf, timeOf } from './events/json.ts';
import { readHook } from './hooks.ts';
import { createTranscriptReader } from './transcripts.ts';

export interface EventRecording {
  cli: string;
  /** In order, with times that never go back. */
  events: (AgentEvent & { at: number })[];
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
function recordingOf(cli: string, events: AgentEvent[]): EventRecording {
  let at = events.find((event) => event.at !== undefined)?.at ?? 0;
  return {
    cli,
    events: promoted(events).map((event) => {
      at = Math.max(at, event.at ?? at + SECOND);
      return { ...event, at };
    }),
  };
}

/** The events of a transcript or a hook stream, or undefined if the text is neither. */
export function readEventRecording(text: string): EventRecording | undefined {
  const rows = text.split('\n').filter((row) => row.startsWith('{'));
  const lines = rows.map(parseJson).filter(isFields);
  const payloads = lines.map(payloadOf).filter((payload) => payload !== undefined);
  if (payloads.length > 0) {
    const cli = hookCli(payloads);
    const events = lines.flatMap((line) => hookEvents(cli, line));
    return recordingOf(cli, events);
  }
  const cli = lines.map(transcriptCli).find((found) => found !== undefined);
  if (!cli) return undefined;
  const reader = createTranscriptReader(cli);
  const events = rows.flatMap((row) => reader.read(row));
  return recordingOf(cli, events);
}
