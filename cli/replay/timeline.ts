import { SECOND } from '../../src/domain/duration.ts';
import { clip, oneLine, plural } from '../../src/domain/text.ts';
import type { Moment } from './replay.ts';

const MAX_EVIDENCE = 4;
const TEXT_CHARS = 160;

/** Each change of condition with its evidence, and each action that would have been taken. */
export function timeline(id: string, moments: readonly Moment[], timed: boolean): string {
  const lines = [shown(id)];
  const row = (label: string, text: string): number => lines.push(`${label.padStart(10)}  ${text}`);
  let previous = '';
  for (const [index, { at, assessment, actions }] of moments.entries()) {
    const { condition, confidence, reason, evidence, safeToType } = assessment.analysis;
    const label = timed ? clockTime(at) : `#${index + 1}`;
    const state = `${condition} ${safeToType} ${confidence < 50}`;
    if (state !== previous) {
      row(label, `${condition} (${confidence}%${safeToType ? '' : ', unsafe to type'}): ${shown(reason)}`);
      for (const line of evidence.slice(-MAX_EVIDENCE)) row('', `  | ${shown(line)}`);
    }
    previous = state;
    for (const action of actions) row(label, `→ would ${action.type}: ${shown(action.reason)}`);
  }
  const last = moments.at(-1);
  const count = moments.reduce((total, { actions }) => total + actions.length, 0);
  if (last) {
    const outcome = `${last.assessment.analysis.condition}, after ${plural(count, 'action')}`;
    row('end', `${outcome}. ${shown(last.decision.text)}`);
  }
  return `${lines.join('\n')}\n`;
}

/** A recording's text may hold escape codes, which must not reach the user's terminal. */
function shown(text: string): string {
  return clip(oneLine(text), TEXT_CHARS);
}

function clockTime(ms: number): string {
  const seconds = Math.floor(ms / SECOND);
  const pad = (value: number): string => String(value % 60).padStart(2, '0');
  return `${Math.floor(seconds / 3600)}:${pad(Math.floor(seconds / 60))}:${pad(seconds)}`;
}
