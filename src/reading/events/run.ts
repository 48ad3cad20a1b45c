import type { AgentEvent } from '../../domain/observation.ts';
import { callEvents, idOf, type Outcome, resultEvents } from './build.ts';
import type { Fields } from './json.ts';
import { MAX_CHARS, shorten } from './shorten.ts';
import type { ToolCall } from './tools.ts';

const MAX_OPEN_CALLS = 8;

/** What one line of a headless run's output leaves for the next. It is plain JSON, to be stored between polls. */
export interface Run {
  sessionId?: string;
  calls: (ToolCall & { id?: string })[];
  /** The latest reply. */
  words?: string;
  /** The turn has ended in an API error, which the run's last line will repeat. */
  failed?: boolean;
}

/** What a CLI prints, one JSON object a line, when it runs without a terminal. */
export interface StreamFormat {
  /** Whether only this CLI's stream would have this line. */
  recognises(line: Fields): boolean;
  read(line: Fields, run: Run): AgentEvent[];
}

export function startRun(run: Run, id: unknown): AgentEvent[] {
  Object.assign(run, { sessionId: idOf(id), calls: [], words: undefined, failed: undefined });
  return [{ kind: 'session_start', sessionId: run.sessionId, headless: true }];
}

/** A headless run opens no dialog, so none of its calls is a question or a wait for approval. */
export function openCall(run: Run, id: unknown, { action, kind, files, batch, effects }: ToolCall): AgentEvent[] {
  const call = {
    id: idOf(id),
    action: shorten(action, MAX_CHARS.action),
    kind,
    files: files.map((file) => shorten(file, MAX_CHARS.name)),
    batch: idOf(batch),
  };
  run.calls = [...run.calls, call].slice(-MAX_OPEN_CALLS);
  run.words = undefined;
  return [...callEvents(id, call), ...(kind === 'plan' && effects ? effects('') : [])];
}

export function closeCall(run: Run, id: unknown, outcome: Outcome): AgentEvent[] {
  const call = run.calls.find((open) => open.id === idOf(id));
  run.calls = run.calls.filter((open) => open !== call);
  return resultEvents(id, call, outcome);
}
