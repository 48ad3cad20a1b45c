import type { Agent } from '../state.ts';

/** Why another agent may not write to this one, where a person might. */
export function whyNoTeammate({ assessment, life, pending }: Agent): string | undefined {
  if (life.stage === 'stopped' || life.stage === 'held')
    return 'a person stopped it, and only a person can set it going again';
  if (pending || assessment.hazard === 'dialog') return 'it is at a dialog, which only a person can answer';
  return undefined;
}
