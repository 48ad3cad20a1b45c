import type { Finding } from '../../domain/analysis.ts';
import type { Clock } from '../../domain/clock.ts';
import type { Step } from '../../domain/observation.ts';
import type { Thresholds } from '../../domain/thresholds.ts';
import type { SessionMemory } from './memory.ts';

/** What one observation added. */
export interface SessionNews {
  /** The agent's own completed steps and replies, each once. A subagent's are judged apart. */
  steps: { step: Step; at: number }[];
  prompts: { text: string; at: number }[];
  files: string[];
  /** Progress that is not in `steps`: a subagent's, or a heartbeat that names a new task. */
  progressAt?: number;
  /** A new conversation or heartbeat session began, so whatever was known before this news is over. */
  fresh: boolean;
  /** And a person began it, so the old task is over too. */
  cleared?: boolean;
}

export interface SessionContext {
  clock: Clock;
  thresholds: Thresholds;
  /** A screen shows dialogs, hangs and exits better than a gap in the events does. */
  hasScreen: boolean;
  /** A screen or a log is being read. */
  hasOutput: boolean;
  /** The last progress seen by any means. */
  lastProgressAt?: number;
}

export type SessionDetector = (session: SessionMemory, context: SessionContext) => Finding | undefined;
