import { parseJson } from '../../domain/json.ts';
import type { AgentEvent } from '../../domain/observation.ts';
import type { AgentCli } from '../events/build.ts';
import { isFields, timeOf } from '../events/json.ts';
import { ClaudeTranscript } from './claude.ts';
import { CodexTranscript } from './codex.ts';
import { GeminiTranscript } from './gemini.ts';

export interface TranscriptReader {
  /** The events in the file's next line. One that is broken or unknown has none. */
  read(line: string): AgentEvent[];
}

const FORMATS = { claude: ClaudeTranscript, codex: CodexTranscript, gemini: GeminiTranscript };

/** A reader for one file. Events are redacted and shortened, and carry the transcript's own times. */
export function createTranscriptReader(cli: AgentCli): TranscriptReader {
  const format = new FORMATS[cli]();
  return {
    read(text: string): AgentEvent[] {
      const line = parseJson(text);
      if (!isFields(line)) return [];
      return format.read(line).map((event) => ({ ...event, at: event.at ?? timeOf(line.timestamp) }));
    },
  };
}
