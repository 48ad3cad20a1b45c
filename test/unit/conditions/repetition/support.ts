import { detectInSteps, newStepWindow, notePrompt, recordStep } from '../../../../src/conditions/repetition/index.ts';
import { clockAt } from '../../../../src/domain/clock.ts';
import { DEFAULT_THRESHOLDS } from '../../../../src/domain/thresholds.ts';

export const run = (action, output, failed?) => ({ action, output, failed });
export const say = (text) => ({ say: text });
export const prompt = (text, by?) => ({ text, by });
export const edit = (file, from, to) =>
  run(`Edit ${file} old_string="${from}" new_string="${to}"`, `The file ${file} has been updated successfully.`, false);
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).flat();

export function contextAt(now, thresholds = {}, pauses = []) {
  return { clock: { ...clockAt(now), pauses }, thresholds: { ...DEFAULT_THRESHOLDS, ...thresholds } };
}

/** Plays steps through a window that is stored as JSON between them, as it is between ticks. */
export function play(steps, { gap = 5000, thresholds = {}, pauses = [] } = {}) {
  let window = newStepWindow();
  const progress = [];
  const findings = steps.map((step, i) => {
    if ('text' in step) notePrompt(window, step);
    else progress.push(recordStep(window, step, i * gap).progress);
    window = JSON.parse(JSON.stringify(window));
    return detectInSteps(window, contextAt(i * gap, thresholds, pauses));
  });
  return { window, progress, last: findings.at(-1), firstAt: findings.findIndex(Boolean) };
}
