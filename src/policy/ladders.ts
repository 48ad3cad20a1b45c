import type { Condition, Particulars } from '../domain/analysis.ts';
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

/** To one agent in one incident, whatever its conditions. */
export const MAX_REMINDERS = 2;
/** Long enough for a person at the terminal, or the CLI itself, to deal with it unprompted. */
const A_MOMENT = MINUTE;

const REMIND: Ladder = { patience: 0, reminders: MAX_REMINDERS, escalate: 'after_reminder' };
const ESCALATE: Ladder = { patience: 0, reminders: 0, escalate: 'at_once' };
const RESUME_LATER = { when: 'after_timeout', strategy: 'resume' } as const;
const FRESH_LATER = { when: 'after_timeout', strategy: 'fresh' } as const;

export function ladderFor(condition: Condition, particulars: Particulars, thresholds: Thresholds): Ladder {
  const moment = Math.min(A_MOMENT, thresholds.idleThreshold);
  switch (condition) {
    case 'idle':
      return { ...REMIND, patience: thresholds.idleThreshold, restart: RESUME_LATER };
    case 'silent':
      return { ...REMIND, restart: RESUME_LATER };
    case 'hung':
      return { ...REMIND, interrupts: true, restart: RESUME_LATER };
    case 'loop':
    case 'error_loop':
      return { ...REMIND, restart: FRESH_LATER };
    case 'minimal_replies':
      return { ...REMIND, reminders: 1, restart: FRESH_LATER };
    case 'regression':
      return REMIND;
    case 'asking':
    case 'permission_prompt':
      return { ...ESCALATE, patience: moment };
    case 'unsent_input':
      return { ...ESCALATE, patience: thresholds.idleThreshold };
    case 'api_errors':
      return particulars.selfRecovering
        ? { ...ESCALATE, patience: thresholds.escalationThreshold }
        : { ...REMIND, patience: moment };
    case 'rate_limited':
      // Its one resume goes by the reset time: see `stepsAtLimit`.
      return {
        ...ESCALATE,
        patience: particulars.selfRecovering && !particulars.resetAt ? thresholds.escalationThreshold : moment,
      };
    case 'context_full':
      return { ...ESCALATE, escalate: 'unless_restarted', restart: { when: 'at_once', strategy: 'fresh' } };
    case 'critical_error':
    case 'memory':
    case 'exited':
      return { ...ESCALATE, restart: { when: 'at_once', strategy: 'resume' } };
    default:
      return ESCALATE;
  }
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
