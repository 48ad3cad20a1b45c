import { HOUR, MINUTE } from './duration.ts';

/** The settings that may differ by relay and by agent. Durations are in milliseconds. */
export interface Thresholds {
  mode: 'act' | 'observe';
  idleThreshold: number;
  escalationThreshold: number;
  responseTimeout: number;
  recoveryWindow: number;
  hungThreshold: number;
  commandThreshold: number;
  waitThreshold: number;
  /** Unset: a minute, or `idleThreshold` where that is less. */
  dialogThreshold?: number;
  heartbeatStale: number;
  errorLoopThreshold: number;
  loopThreshold: number;
  loopWindow: number;
  loopSimilarity: number;
  contextLowPercent: number;
  memoryLimitMb: number;
  reminderBackoff: number[];
  autoRestart: boolean;
  restartMaxAttempts: number;
  restartGrace: number;
  /** What one agent may spend in a day, in API-equivalent US dollars, before a person is told. */
  agentBudgetUsd?: number;
  noProgressUsd: number;
}

export const DEFAULT_THRESHOLDS: Thresholds = {
  mode: 'act',
  idleThreshold: 5 * MINUTE,
  escalationThreshold: 10 * MINUTE,
  responseTimeout: 10 * MINUTE,
  recoveryWindow: 2 * MINUTE,
  hungThreshold: 5 * MINUTE,
  commandThreshold: 30 * MINUTE,
  waitThreshold: HOUR,
  dialogThreshold: undefined,
  heartbeatStale: 5 * MINUTE,
  errorLoopThreshold: 5,
  loopThreshold: 3,
  loopWindow: 10,
  loopSimilarity: 0.9,
  contextLowPercent: 10,
  memoryLimitMb: 8192,
  reminderBackoff: [5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR],
  autoRestart: false,
  restartMaxAttempts: 3,
  restartGrace: 2 * MINUTE,
  agentBudgetUsd: undefined,
  noProgressUsd: 10,
};

/** A heartbeat may be this share of its limit late before it counts as stale. */
export const HEARTBEAT_GRACE_SHARE = 1 / 5;
