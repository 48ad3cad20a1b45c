import type { Step } from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';
import { EMPTY_RECALL, type StoredRecall } from './recall.ts';

export const MAX_TRACES = 40;
const MAX_PROMPTS = 3;

/** What is kept of a step. Flags are absent when false, to keep the stored form small. */
export interface Trace {
  at: number;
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
 * A new instruction, or a schedule's next run, starts the count of repeats again. A prompt that is itself a repeat, as
 * from a script that says "continue", does not. Our own messages must not be passed.
 */
export function notePrompt(window: StepWindow, { text, by }: { text: string; by?: 'schedule' | 'background' }): void {
  const { prompts = [] } = window;
  const digest = hash(text);
  if (!by && prompts.includes(digest)) return;
  if (!by) window.prompts = [...prompts, digest].slice(-MAX_PROMPTS);
  Object.assign(window, { before: window.total, waitingSince: undefined, refrain: undefined });
}

/** The window as the latest instruction has left it. */
export function sincePrompt(window: StepWindow): StepWindow {
  const { total, before = 0, traces, testRuns, lastReopened } = window;
  return {
    ...window,
    traces: traces.slice(Math.max(0, traces.length - (total - before))),
    testRuns: testRuns.filter(({ step }) => step > before),
    lastReopened: lastReopened && lastReopened.step > before ? lastReopened : undefined,
  };
}
