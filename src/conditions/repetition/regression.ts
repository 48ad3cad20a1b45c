import type { Finding } from '../../domain/analysis.ts';
import { MAX_TEST_RUNS, type TestRun } from '../../record/steps/window.ts';
import { confidenceOf } from './report.ts';
import type { StepEvidence } from './stretch.ts';

/** A setback stays current for this many steps, after which the agent is taken to be dealing with it. */
const CURRENT_STEPS = 3;

/** New tests that fail are not a setback, so fewer must pass where the runner says. */
function isWorse(run: TestRun, before: TestRun): boolean {
  return (
    before.failed > 0 &&
    run.failed > before.failed &&
    (before.passed === undefined || (run.passed ?? 0) < before.passed)
  );
}

/** More tests fail in each run of one command. */
export function detectFailingMore({ window, thresholds }: StepEvidence): Finding | undefined {
  const last = window.testRuns.at(-1);
  if (!last || window.total - last.step > CURRENT_STEPS) return undefined;
  const runs = window.testRuns.filter(({ act }) => act === last.act);
  const slide = runs.slice(runs.findLastIndex((run, index) => !isWorse(run, runs[index - 1] ?? run)));
  const needed = Math.min(MAX_TEST_RUNS, Math.max(3, thresholds.loopThreshold));
  if (slide.length < needed) return undefined;
  return {
    condition: 'regression',
    confidence: confidenceOf(70, slide.length - needed),
    reason: `More tests fail with each run: ${slide.map(({ failed }) => failed).join(', then ')}`,
    evidence: window.lastTests ? [window.lastTests.line] : [],
    subject: window.lastTests?.action,
    result: window.lastTests?.line,
    count: slide.length,
  };
}

/** An item on the agent's to-do list is marked done and opened again, more than once. */
export function detectReopened({ window, thresholds }: StepEvidence): Finding | undefined {
  const reopened = window.lastReopened;
  if (!reopened || window.total - reopened.step > CURRENT_STEPS) return undefined;
  const { name, count } = reopened;
  if (count < Math.max(2, thresholds.loopThreshold - 1)) return undefined;
  const reason = `Reopened finished work ${count} times`;
  return { condition: 'regression', confidence: 70, reason, evidence: [name], subject: name, count };
}
