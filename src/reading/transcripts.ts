import { cliWith } from '../clis/index.ts';
import { parseJson } from '../domain/json.ts';
import type { AgentEvent } from '../domain/observation.ts';
import { isFields, timeOf } from './events/json.ts';

export interface TranscriptReader {
  /** The events in the file's next line. One that is broken or unknown has none. */
  read(line: string): AgentEvent[];
}

/** A reader for one file. Events are redacted and shortened, and carry the transcript's own times. */
export function createTranscriptReader(cli: string): TranscriptReader {
  const format = cliWith('transcript', cli)?.transcript.reader();
  return {
    read(text: string): AgentEvent[] {
      const line = parseJson(text);
      if (!format || !isFields(line)) return [];
      return format.read(line).map((event) => ({ ...event, at: event.at ?? timeOf(line.timestamp) }));
    },
  };
}
