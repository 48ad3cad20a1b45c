import type { Clock } from '../../domain/clock.ts';
import type { Thresholds } from '../../domain/thresholds.ts';
import { type Gain, judge, type Tuning } from '../../record/steps/gain.ts';
import type { StepWindow, Trace } from '../../record/steps/window.ts';

export interface DetectionContext {
  clock: Clock;
  thresholds: Thresholds;
}

export interface Judged {
  trace: Trace;
  gain: Gain;
}

/** What every detector over steps is given. */
export interface StepEvidence extends DetectionContext {
  window: StepWindow;
  tuning: Tuning;
  /** The last step that taught the agent something, and all after it. Talk is left out, so it cannot hide a loop. */
  stretch: Judged[];
}

/** With `whole`, it goes back past every step that taught something. */
export function stretchOf({ traces }: StepWindow, thresholds: Thresholds, tuning: Tuning, whole = false): Judged[] {
  const stretch: Judged[] = [];
  for (let index = traces.length - 1; index >= 0; index--) {
    const trace = traces[index];
    if (!trace || trace.said) continue;
    const gain = judge(traces, index, thresholds, tuning);
    stretch.push({ trace, gain });
    if (gain === 'learned' && !whole) break;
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
