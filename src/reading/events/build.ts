import type { AgentEvent } from '../../domain/observation.ts';
import { withoutAsides } from './asides.ts';
import { fieldsOf, itemsOf, stringOf, textOf } from './json.ts';
import { MAX_CHARS, shorten } from './shorten.ts';
import type { ToolCall } from './tools.ts';

// Every text enters an event through this file, which redacts and shortens it.

export interface Outcome {
  output: string;
  failed?: boolean;
}

export function idOf(value: unknown): string | undefined {
  return stringOf(value)?.slice(0, MAX_CHARS.name);
}

export function callEvent(id: unknown, call: ToolCall): AgentEvent {
  return { kind: 'call', id: idOf(id), action: shorten(call.action, MAX_CHARS.action) };
}

export function resultEvent(id: unknown, call: ToolCall | undefined, { output, failed }: Outcome): AgentEvent {
  const action = call && shorten(call.action, MAX_CHARS.action);
  const files = failed ? [] : (call?.files ?? []).map((file) => shorten(file, MAX_CHARS.name));
  return {
    kind: 'result',
    id: idOf(id),
    step: { action, output: shorten(withoutAsides(output), MAX_CHARS.output), failed },
    ...(files.length > 0 && { files }),
  };
}

/** A prompt without the instructions wrapped around it. The CLI's own notices start a turn but have no text. */
export function promptEvent(raw: string): AgentEvent {
  const text = withoutAsides(raw).trim();
  return { kind: 'prompt', text: text.startsWith('<task-notification>') ? '' : shorten(text, MAX_CHARS.prompt) };
}

export function sayEvents(raw: string): AgentEvent[] {
  const text = shorten(raw, MAX_CHARS.words);
  return text ? [{ kind: 'say', text }] : [];
}

export function turnEndEvent(words: unknown, waiting = false): AgentEvent {
  const text = typeof words === 'string' ? shorten(words, MAX_CHARS.words) : undefined;
  return { kind: 'turn_end', text, ...(waiting && { waiting }) };
}

export function dialogEvent(text: string, question = false): AgentEvent {
  return { kind: 'dialog', question, text: shorten(text, MAX_CHARS.action) };
}

/** The dialog of a tool whose whole job is to ask the user something. */
export function questionEvent(tool: unknown, input: unknown): AgentEvent | undefined {
  if (tool !== 'AskUserQuestion' && tool !== 'ask_user') return undefined;
  const questions = itemsOf(fieldsOf(input).questions).map(({ question }) => textOf(question));
  return dialogEvent(questions.join('\n'), true);
}

export function apiErrorEvent(text: string, code?: unknown, resetAt?: number): AgentEvent {
  return { kind: 'api_error', text: shorten(text, MAX_CHARS.action) || 'API error', code: idOf(code), resetAt };
}
