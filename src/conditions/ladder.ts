import { MINUTE } from '../domain/duration.ts';
import type { Thresholds } from '../domain/thresholds.ts';

/** The response to one condition. */
export interface Ladder {
  /** How long the condition must last before anything is done. */
  patience: number;
  reminders: 0 | 1 | 2;
  /** Escape goes before the first reminder. */
  interrupts?: boolean;
  /** `after_reminder`: once the first reminder has had its time. `unless_restarted`: only if a restart cannot be made. */
  escalate: 'at_once' | 'after_reminder' | 'unless_restarted';
  restart?: { when: 'at_once' | 'after_timeout'; strategy: 'resume' | 'fresh' };
}

/** Below this the rules are guessing, and nothing is done on their word. */
export const ACTIONABLE = 50;
/** Enough to show, and not to act on. */
export const UNSURE = 45;
/** To one agent in one incident, whatever its conditions. */
export const MAX_REMINDERS = 2;

export const REMIND: Ladder = { patience: 0, reminders: MAX_REMINDERS, escalate: 'after_reminder' };
export const ESCALATE: Ladder = { patience: 0, reminders: 0, escalate: 'at_once' };
export const RESUME_NOW = { when: 'at_once', strategy: 'resume' } as const;
export const RESUME_LATER = { when: 'after_timeout', strategy: 'resume' } as const;
export const FRESH_LATER = { when: 'after_timeout', strategy: 'fresh' } as const;

/** Long enough for a person at the terminal, or the CLI itself, to deal with it unprompted. */
export function aMoment({ idleThreshold }: Thresholds): number {
  return Math.min(MINUTE, idleThreshold);
}

/** How long a first reminder has to work before a second is sent and a person is told. */
export function escalationGap({ idleThreshold, escalationThreshold, responseTimeout }: Thresholds): number {
  const gap = escalationThreshold > idleThreshold ? escalationThreshold - idleThreshold : escalationThreshold;
  return Math.min(gap, responseTimeout);
}

/** The gap after `index` earlier ones. The last of the list goes on. */
export function gapAfter(gaps: number[], index: number): number {
  return gaps[Math.min(index, gaps.length - 1)] ?? Infinity;
}
