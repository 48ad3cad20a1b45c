import type { Clock } from '../../domain/clock.ts';
import type { Thresholds } from '../../domain/thresholds.ts';
import { type Gain, judge, type Tuning } from './gain.ts';
import type { StepWindow, Trace } from './window.ts';

export interface DetectionContext {
  clock: Clock;
  thresholds: Thresholds;
}

export interface Judged {
  trace: Trace;
  gain: Gain;
}

/** What every detector over steps is given. */
export interface Evidence extends DetectionContext {
  window: StepWindow;
  tuning: Tuning;
  /** The last step that taught the agent something, and all after it. Talk is left out, so it cannot hide a loop. */
  stretch: Judged[];
}

export function stretchOf({ traces }: StepWindow, thresholds: Thresholds, tuning: Tuning): Judged[] {
  const stretch: Judged[] = [];
  for (let index = traces.length - 1; index >= 0; index--) {
    const trace = traces[index];
    if (!trace || trace.said) continue;
    const gain = judge(traces, index, thresholds, tuning);
    stretch.push({ trace, gain });
    if (gain === 'learned') break;
  }
  return stretch.reverse();
}

/** The part of a stretch from its last new change on. */
export function sinceChange(stretch: Judged[]): Judged[] {
  return stretch.slice(
    Math.max(
      0,
      stretch.findLastIndex(({ gain }) => gain === 'changed'),
    ),
  );
}

export function sameStep(a: Trace, b: Trace): boolean {
  return a.act === b.act && a.out === b.out;
}

/** The shortest cycle that the steps end in, of at most `maxLength` steps and gone round at least `minLaps` times. */
export function cycleOf(
  steps: Judged[],
  maxLength: number,
  minLaps: number,
): { length: number; laps: number } | undefined {
  const traces = steps.map(({ trace }) => trace).reverse();
  for (let length = 1; length <= maxLength && length * minLaps <= traces.length; length++) {
    const broken = traces.findIndex(
      (trace, index) => index >= length && !sameStep(trace, traces[index - length] ?? trace),
    );
    const laps = Math.floor((broken < 0 ? traces.length : broken) / length);
    if (laps >= minLaps) return { length, laps };
  }
  return undefined;
}
