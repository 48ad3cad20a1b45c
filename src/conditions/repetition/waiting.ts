import type { Finding } from '../../domain/analysis.ts';
import { elapsed } from '../../domain/clock.ts';
import { formatDuration } from '../../domain/duration.ts';
import { loopFinding } from './report.ts';
import { type Judged, type StepEvidence, sinceChange } from './stretch.ts';

/** A sleep may be followed by this many checks before the next one. */
const CHECKS_PER_WAIT = 3;
/** A poll with only a short sleep gets this many times `loopThreshold` tries. */
const SHORT_SLEEP_ALLOWANCE = 3;

function pollsOf({ stretch }: StepEvidence): Judged[] {
  const steps = sinceChange(stretch);
  return steps.slice(
    Math.max(
      0,
      steps.findIndex(({ trace }) => trace.waits),
    ),
  );
}

/** The agent is waiting for something, so the same answer again is no sign of a loop. */
export function isWaiting({ stretch, thresholds }: StepEvidence): boolean {
  const latest = stretch.slice(-(CHECKS_PER_WAIT + 1));
  if (latest.some(({ trace }) => trace.waits)) return true;
  const naps = stretch.filter(({ trace }) => trace.sleepMs).length;
  return latest.some(({ trace }) => trace.sleepMs) && naps < SHORT_SLEEP_ALLOWANCE * thresholds.loopThreshold;
}

/** A wait is bounded by time, not by the number of checks. */
export function detectEndlessWait(evidence: StepEvidence): Finding | undefined {
  const { window, clock, thresholds } = evidence;
  const polls = pollsOf(evidence);
  const [first, last] = [polls[0], polls.at(-1)];
  if (!first || last?.gain !== 'nothing' || polls.length < thresholds.loopThreshold) return undefined;
  // Quick polls overrun the window long before their time is up.
  const start = Math.min(first.trace.at, window.waitingSince ?? first.trace.at);
  const slept = polls.reduce((total, { trace }) => total + (trace.sleepMs ?? 0), 0);
  const waited = Math.max(slept, elapsed({ ...clock, now: last.trace.at }, start));
  if (waited < thresholds.commandThreshold) return undefined;
  const reason = `Has waited ${formatDuration(waited)} and the answer has not changed`;
  const steps = polls.map(({ trace }) => trace);
  return loopFinding(evidence, steps, { reason, count: polls.length, confidence: 75 });
}
