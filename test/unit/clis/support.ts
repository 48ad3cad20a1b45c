import { agentEventSchema } from '../../../src/domain/observation.ts';
import { readHook } from '../../../src/reading/hooks.ts';
import { createTranscriptReader } from '../../../src/reading/transcripts.ts';

export function eventsOf(cli, ...lines) {
  const reader = createTranscriptReader(cli);
  return lines
    .flat()
    .flatMap((line) => reader.read(JSON.stringify(line)).map((event) => agentEventSchema.parse(event)));
}

export const hookEvents = (cli, name, fields = {}) => readHook(cli, { hook_event_name: name, ...fields }).events;
export const only = (kind, events) => events.filter((event) => event.kind === kind);
export const kinds = (events) => events.map(({ kind }) => kind);
