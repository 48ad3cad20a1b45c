import { maskVolatile } from '../../domain/mask.ts';
import type { Step } from '../../domain/observation.ts';
import { hash, oneLine } from '../../domain/text.ts';
import { readable } from './readable.ts';
import { EMPTY_RECALL, type StoredRecall } from './recall.ts';

export const MAX_TRACES = 40;
export const MAX_TEST_RUNS = 12;
const MAX_PROMPTS = 8;
/** A person may well say "try again" this often. */
const SAME_PROMPTS = 3;

/** What is kept of a step. Flags are absent when false, to keep the stored form small. */
export interface Trace {
  at: number;
  /** The number of the first step of its batch. Calls made together are one attempt. */
  round?: number;
  /** A digest of the action; 0 when nothing was run. */
  act: number;
  /** A digest of the output; absent when there was none to see. */
  out?: number;
  /** The percentage of the action's phrases not seen lately. For talk, of its words. */
  newAct: number;
  /** The percentage of the output's phrases not seen lately, the action's own echo apart. */
  newOut: number;
  /** The digest of the error that it met. */
  error?: number;
  /** The output says something of its own, so two steps that share it have asked the same thing. */
  telling?: true;
  /** Some line of that error had not been seen. */
  newError?: true;
  /** The action names a file not named lately. */
  newTarget?: true;
  /** The action is meant to change something: a digest of the first file that it names. */
  changes?: number;
  /** It only looks, or keeps the agent's own affairs in order. */
  harmless?: true;
  sleepMs?: number;
  /** A wait with good reason. */
  waits?: true;
  /** Present when the agent only talked: how many characters. */
  said?: number;
  minimal?: true;
}

export interface TestRun {
  act: number;
  failed: number;
  passed?: number;
  /** The step's number. */
  step: number;
}

interface TaskItem {
  id: number;
  done: boolean;
  reopened: number;
}

/** One agent's latest steps, as plain JSON. */
export interface StepWindow {
  /** How many steps there have been. */
  total: number;
  traces: Trace[];
  /** How many steps came before the latest instruction. They are not held against it. */
  before?: number;
  /** Digests of the latest prompts. */
  prompts?: number[];
  /** What the next step answers, if not a prompt that has come before. */
  answering?: 'person' | 'cli';
  /** The latest step's batch. */
  batch?: string;
  recall: StoredRecall;
  /** The last few steps, shortened. */
  recent: Step[];
  /** The latest distinct errors, each with the last action that met it and the fewest lines that it has come with. */
  errors: { id: number; line: string; action?: string; size: number; shape?: number }[];
  /** The last action that was meant to change something, shortened. */
  lastChange?: string;
  /** When the first wait since the last progress was seen. */
  waitingSince?: number;
  testRuns: TestRun[];
  lastTests?: { action?: string; line: string };
  tasks: TaskItem[];
  lastReopened?: { name: string; count: number; step: number };
  /** Set while the latest step's words go round in circles. */
  refrain?: { sentence: string; count: number };
}

export function newStepWindow(): StepWindow {
  return { total: 0, traces: [], recall: EMPTY_RECALL, recent: [], errors: [], testRuns: [], tasks: [] };
}

/**
 * A new instruction, or a schedule's next run, starts the count of repeats again. A prompt that keeps coming, as from
 * a script that says "continue", does not, nor does a notice in mid-turn. Our own messages must not be passed.
 */
export function notePrompt(window: StepWindow, { text, by }: { text: string; by?: 'schedule' | 'background' }): void {
  const { prompts = [] } = window;
  const digest = hash(maskVolatile(oneLine(readable(text))));
  const repeats = by ? 0 : prompts.filter((earlier) => earlier === digest).length;
  window.answering = by ? 'cli' : repeats === 0 ? 'person' : undefined;
  if (!by) window.prompts = [...prompts, digest].slice(-MAX_PROMPTS);
  const midTurn = by === 'background' && !window.traces.at(-1)?.said;
  if (repeats >= SAME_PROMPTS || midTurn) return;
  Object.assign(window, { before: window.total, waitingSince: undefined, refrain: undefined, lastReopened: undefined });
  Object.assign(window, { tasks: [], testRuns: window.testRuns.slice(-1) });
}

export function tracesSincePrompt({ traces, before }: StepWindow): Trace[] {
  return before === undefined ? traces : traces.filter(({ round = 0 }) => round > before);
}

/** How many of the model's replies these steps came from. */
export function roundsIn(traces: readonly Trace[]): number {
  return traces.filter(({ round }, index) => round === undefined || round !== traces[index - 1]?.round).length;
}
