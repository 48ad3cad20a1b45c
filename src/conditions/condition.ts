import type { Finding, Particulars, Status } from '../domain/analysis.ts';
import type { Clock } from '../domain/clock.ts';
import type { Situation } from '../domain/situation.ts';
import type { Thresholds } from '../domain/thresholds.ts';
import type { AgentRecord } from '../record/record.ts';
import type { Ladder } from './ladder.ts';

export interface DetectContext {
  name: string;
  clock: Clock;
  thresholds: Thresholds;
  /** Whether `duration` of watched time has passed since `start`. If not, the agent is looked at again when it has. */
  hasPassed: (start: number, duration: number) => boolean;
}

export type Found = Omit<Finding, 'condition'>;
export type Detector = (record: Readonly<AgentRecord>, context: DetectContext) => Found | undefined;

export interface ReminderContext extends Particulars {
  /** An earlier reminder brought no progress. */
  again: boolean;
  /** How long the condition has lasted, in words. */
  time: string;
  situation: Situation;
}

/** All that is particular to one condition. Nothing is optional, so that a new one leaves nothing to a default. */
export interface ConditionRules {
  status: Status;
  /** `provider`: the account or the model's API, which all agents share. `error`: it counts among an agent's errors. */
  cause: 'none' | 'person' | 'provider' | 'error' | 'loop' | 'stall';
  detect: Detector;
  /** Undefined: it calls for nothing. */
  ladder(found: Particulars & { confidence: number }, thresholds: Thresholds): Ladder | undefined;
  words: {
    label: string;
    /** Completes "The agent is …". */
    state: string;
    /** Tells the model when to choose it. */
    meaning: string;
    /** For a person, where there is something to say that the name does not. */
    nextStep: string | null;
    /** How a reminder opens, where the ladder has one. */
    reminder: ((context: ReminderContext) => string) | null;
    /** What a handoff tells the next process to do, where the way of working was at fault. */
    instead: string | null;
  };
}

/** For a condition about which nothing is said to the agent. */
export const NO_ADVICE = { reminder: null, instead: null } as const;
