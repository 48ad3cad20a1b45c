import type { SessionMemory } from './memory.ts';

export interface Rest {
  since: number;
  /** `fresh`: it has had no prompt yet. */
  cause: 'turn_end' | 'interrupted' | 'fresh';
  /** Whether a finished turn means done, asking or idle is read from these, as it is from a screen's. */
  lastWords?: string;
}

export function restOf({ turn, lastWords }: SessionMemory): Rest | undefined {
  if (turn?.state === 'over') return { since: turn.since, cause: 'turn_end', lastWords };
  if (turn?.state === 'interrupted' || turn?.state === 'fresh') return { since: turn.since, cause: turn.state };
  return undefined;
}
