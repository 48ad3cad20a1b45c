import type { ToolKind } from '../../domain/observation.ts';
import { type Fields, fieldsOf, stableJson, stringOf } from './json.ts';

/** A call, in the same words whichever source reports it. */
export interface ToolCall {
  action: string;
  /** The files that it changes if it succeeds. */
  files: string[];
}

/** What each of a CLI's tools is for, by name. */
export type Tools = Record<string, ToolKind>;

/** The model's remarks on a call and its patience, which do not make it another call. */
const REMARKS = new Set(['instruction', 'justification', 'timeout', 'yield_time_ms', 'max_output_tokens']);
const PATH_FIELDS = ['file_path', 'notebook_path', 'absolute_path'];
const MAX_FILES = 20;

/** A command line, or the script inside `["bash", "-lc", script]`. */
export function commandOf(value: unknown): string | undefined {
  if (!Array.isArray(value)) return stringOf(value);
  const words = value.filter((word) => typeof word === 'string');
  return words.length === 3 && /^-l?c$/.test(words[1] ?? '') ? words[2] : words.join(' ');
}

function patchCall(patch: string): ToolCall {
  const headers = patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm);
  const files = [...headers].slice(0, MAX_FILES).map(([, path = '']) => path);
  return { action: `apply_patch ${patch.replace(/^\*\*\* (?:Begin|End) Patch\n?/gm, '')}`, files };
}

function argumentsOf(input: Fields): string[] {
  return Object.keys(input)
    .filter((key) => !REMARKS.has(key) && !PATH_FIELDS.includes(key) && input[key] !== false)
    .sort()
    .map((key) => `${key}=${stableJson(input[key])}`);
}

export function toolCall(tools: Tools, name: unknown, rawInput: unknown): ToolCall {
  const tool = stringOf(name) ?? 'unknown tool';
  const input = fieldsOf(rawInput);
  const command = commandOf(input.command ?? input.cmd);
  if (tool === 'apply_patch') return patchCall(command ?? stringOf(input.input ?? rawInput) ?? '');
  if (command && tools[tool] === 'shell') return { action: command, files: [] };
  const paths = PATH_FIELDS.flatMap((key) => stringOf(input[key]) ?? []).slice(0, 1);
  const words = [tool, ...paths, ...argumentsOf(input), stringOf(rawInput) ?? ''];
  return { action: words.join(' '), files: tools[tool] === 'edit' ? paths : [] };
}
