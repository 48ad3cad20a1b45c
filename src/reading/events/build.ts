import { type AgentEvent, WAITING_FOR } from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';
import { withoutAsides } from './asides.ts';
import { type Fields, itemsOf, stringOf, textOf } from './json.ts';
import { MAX_CHARS, shorten } from './shorten.ts';
import type { Tool, ToolCall } from './tools.ts';

// Every text enters an event through this file, which redacts and shortens it.

export type EventOf<Kind extends AgentEvent['kind']> = Extract<AgentEvent, { kind: Kind }>;

export interface Outcome {
  output: string;
  failed?: boolean;
  /** The call returned, but its command goes on. */
  running?: boolean;
  /** The call never ran: it was refused, or cancelled because another failed. */
  skipped?: boolean;
}

const MAX_PLAN_ITEMS = 50;
const CLOSED = new Set<unknown>(['completed', 'cancelled', 'deleted']);

export function idOf(value: unknown): string | undefined {
  return stringOf(value)?.slice(0, MAX_CHARS.name);
}

export function callEvents(id: unknown, { action, kind, quick, question }: ToolCall): AgentEvent[] {
  return [
    { kind: 'call', id: idOf(id), action: shorten(action, MAX_CHARS.action), tool: kind, ...(quick && { quick }) },
    ...(question ? [dialogEvent(question, true)] : []),
  ];
}

export function resultEvents(id: unknown, call: ToolCall | undefined, outcome: Outcome): AgentEvent[] {
  const { output, failed, running, skipped } = outcome;
  if (skipped) return [{ kind: 'result', id: idOf(id), step: {} }];
  const files = call?.files.length ? call.files.map((file) => shorten(file, MAX_CHARS.name)) : undefined;
  const step = {
    action: call && shorten(running ? WAITING_FOR + call.action : call.action, MAX_CHARS.action),
    output: shorten(withoutAsides(output), MAX_CHARS.output),
    failed,
    kind: running ? 'wait' : call?.kind,
    batch: idOf(call?.batch),
    files,
  };
  if (failed) return [{ kind: 'result', id: idOf(id), step }];
  return [
    { kind: 'result', id: idOf(id), step, ...(call?.kind === 'edit' && { files }) },
    ...(call?.effects?.(output) ?? []),
  ];
}

/** A prompt without the instructions wrapped around it. */
export function promptEvent(raw: string, by?: EventOf<'prompt'>['by']): EventOf<'prompt'> {
  return { kind: 'prompt', text: shorten(withoutAsides(raw), MAX_CHARS.prompt), ...(by && { by }) };
}

export function sayEvents(raw: string, mayBeLast = false): AgentEvent[] {
  const text = shorten(raw, MAX_CHARS.words);
  return text ? [{ kind: 'say', text, ...(mayBeLast && { mayBeLast }) }] : [];
}

export function turnEndEvent(words?: unknown): EventOf<'turn_end'> {
  return { kind: 'turn_end', text: typeof words === 'string' ? shorten(words, MAX_CHARS.words) : undefined };
}

export function dialogEvent(text: string, question = false): AgentEvent {
  return { kind: 'dialog', question, text: shorten(text, MAX_CHARS.action) };
}

export function apiErrorEvent(text: string, code?: unknown, resetAt?: number): AgentEvent {
  return { kind: 'api_error', text: shorten(text, MAX_CHARS.action) || 'API error', code: idOf(code), resetAt };
}

/** Without `running`, the work has ended. */
export function backgroundEvents(rawId: unknown, running?: EventOf<'background'>['running']): AgentEvent[] {
  const id = idOf(rawId);
  return id ? [{ kind: 'background', id, running }] : [];
}

export function scheduleEvent(id: string, prompt: unknown, inMs?: number): AgentEvent {
  const sends = typeof prompt === 'string' ? hash(promptEvent(prompt).text.trim()) : undefined;
  return { kind: 'background', id: id.slice(0, MAX_CHARS.name), running: 'schedule', inMs, sends };
}

export function planEvent(items: Fields[], partial?: boolean): AgentEvent {
  const read = ({ id, text, status }: Fields, index: number): EventOf<'plan'>['items'][number] => ({
    id: idOf(id) ?? String(index + 1),
    text: shorten(textOf(text), MAX_CHARS.name) || undefined,
    done: CLOSED.has(status),
  });
  return { kind: 'plan', items: items.slice(0, MAX_PLAN_ITEMS).map(read), partial };
}

/** A tool that is given the whole to-do list each time, under `list`, with each item's words under `text`. */
export function planTool(list: string, text: string): Tool {
  return {
    kind: 'plan',
    effects: (input) => [planEvent(itemsOf(input[list]).map((item) => ({ text: item[text], status: item.status })))],
  };
}
