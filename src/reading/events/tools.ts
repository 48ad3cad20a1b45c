import type { AgentEvent, ToolKind } from '../../domain/observation.ts';
import { type Fields, fieldsOf, itemsOf, stableJson, stringOf, textOf } from './json.ts';
import { finishesAtOnce } from './shell.ts';

export interface Tool {
  kind?: ToolKind;
  /** It returns within moments, whatever it is given. */
  quick?: boolean;
  /** The argument that names its file, where other tools use that name for a folder. */
  file?: string;
  /** A call whose words match this is a wait. */
  waits?: RegExp;
  /** What a call that succeeds does to the agent's to-do list or its background work. */
  effects?(input: Fields, output: string): AgentEvent[];
}

/** What each of a CLI's tools is for, by name. */
export type Tools = Record<string, ToolKind | Tool>;

/** A call, in the same words whichever source reports it. */
export interface ToolCall {
  action: string;
  kind?: ToolKind;
  /** The files that it changes or reads. */
  files: string[];
  quick?: boolean;
  /** What it asks the user, if that is the tool's whole job. */
  question?: string;
  batch?: string;
  effects?(output: string): AgentEvent[];
}

/** The model's remarks on a call and its patience, which do not make it another call. */
const REMARKS = new Set(['instruction', 'justification', 'timeout', 'yield_time_ms', 'max_output_tokens']);
const PATH_FIELDS = ['file_path', 'notebook_path', 'absolute_path', 'filePath'];
const QUICK_KINDS = new Set<unknown>(['read', 'edit', 'plan']);
const MAX_FILES = 20;

/** A command line, or the script inside `["bash", "-lc", script]`. */
function commandOf(value: unknown): string | undefined {
  if (!Array.isArray(value)) return stringOf(value);
  const words = value.filter((word) => typeof word === 'string');
  return words.length === 3 && /^-l?c$/.test(words[1] ?? '') ? words[2] : words.join(' ');
}

function patchWords(patch: string): Pick<ToolCall, 'action' | 'files'> {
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

function questionOf({ questions, question, message, plan, summary }: Fields): string {
  const asked = itemsOf(questions).map((each) => textOf(each.question));
  return asked.join('\n') || textOf(question ?? message) || `Go ahead with this plan?\n${textOf(plan ?? summary)}`;
}

export function toolCall(tools: Tools, rawName: unknown, rawInput: unknown, batch?: unknown): ToolCall {
  const name = stringOf(rawName) ?? 'unknown tool';
  const known = (Object.hasOwn(tools, name) && tools[name]) || {};
  const { kind, quick, file, waits, effects }: Tool = typeof known === 'string' ? { kind: known } : known;
  const given = fieldsOf(rawInput);
  const input = file ? { ...given, [file]: false, file_path: given[file] } : given;
  const command = commandOf(input.command ?? input.cmd);
  const call = {
    kind: waits?.test(command ?? textOf(input.file_path)) ? ('wait' as const) : kind,
    quick: quick ?? (kind === 'shell' && command ? finishesAtOnce(command) : QUICK_KINDS.has(kind)),
    question: kind === 'ask' ? questionOf(input) : undefined,
    batch: stringOf(batch),
    effects: effects && ((output: string) => effects(input, output)),
  };
  if (name === 'apply_patch')
    return { ...call, ...patchWords(command ?? textOf(input.input ?? input.patchText ?? rawInput)) };
  if (command && kind === 'shell') return { ...call, action: command, files: [] };
  const files = PATH_FIELDS.flatMap((key) => stringOf(input[key]) ?? []).slice(0, 1);
  return { ...call, action: [name, ...files, ...argumentsOf(input), stringOf(rawInput) ?? ''].join(' '), files };
}
