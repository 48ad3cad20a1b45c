import type { Finding } from '../../domain/analysis.ts';
import type { Clock } from '../../domain/clock.ts';
import type { RelayMessage, Step } from '../../domain/observation.ts';
import { clip } from '../../domain/text.ts';
import type { Thresholds } from '../../domain/thresholds.ts';
import { maskVolatile } from './mask.ts';

export interface StepWindow {
  steps: Step[];
}

export interface DetectionContext {
  clock: Clock;
  thresholds: Thresholds;
}

const keyOf = (step: Step): string => maskVolatile(`${step.action ?? step.say}\n${step.output}`);

export function newStepWindow(): StepWindow {
  return { steps: [] };
}

export function recordStep(window: StepWindow, step: Step, _at: number): { progress: boolean } {
  const short = { ...step, output: step.output && clip(step.output, 200) };
  const progress = !window.steps.some((earlier) => keyOf(earlier) === keyOf(short));
  window.steps = [...window.steps.slice(-19), short];
  return { progress };
}

export function detectInSteps(window: StepWindow, { thresholds }: DetectionContext): Finding | undefined {
  const last = window.steps.at(-1);
  if (!last) return undefined;
  const count = window.steps.slice(-thresholds.loopWindow).filter((step) => keyOf(step) === keyOf(last)).length;
  if (count <= thresholds.loopThreshold) return undefined;
  const subject = last.action ?? last.say;
  return { condition: 'loop', confidence: 80, reason: 'Repeating one step', evidence: [], subject, count };
}

export function detectInMessages(
  agent: string,
  messages: RelayMessage[],
  { thresholds }: DetectionContext,
): Finding | undefined {
  const sent = messages.filter((message) => message.from === agent);
  const subject = sent.at(-1)?.text;
  const count = sent.filter((message) => message.text === subject).length;
  if (count < thresholds.loopThreshold) return undefined;
  return { condition: 'loop', confidence: 80, reason: 'Repeating one message', evidence: [], subject, count };
}

export function recentSteps(window: StepWindow): Step[] {
  return window.steps.slice(-5);
}

export function recentErrors(window: StepWindow): string[] {
  return window.steps.flatMap((step) => (step.failed && step.output ? [step.output] : []));
}

export function failingTests(window: StepWindow): string | undefined {
  return window.steps.at(-1)?.output?.match(/[1-9]\d{0,5} failed/)?.[0];
}
