import type { Condition, Finding } from '../../domain/analysis.ts';
import type { Clock } from '../../domain/clock.ts';
import type { Thresholds } from '../../domain/thresholds.ts';
import type { AgentMemory } from '../memory.ts';
import type { SessionView } from '../session/index.ts';

export interface Evidence {
  name: string;
  memory: AgentMemory;
  session: SessionView;
  /** A turn or a command is under way, by the best source there is. */
  busy: boolean;
  clock: Clock;
  thresholds: Thresholds;
  /** Whether `duration` of watched time has passed since `start`. If not, the agent is looked at again when it has. */
  hasPassed: (start: number, duration: number) => boolean;
}

export type Detector = (evidence: Evidence) => Finding | undefined;

/** What hooks, transcripts or heartbeats have found of these conditions. */
export function reported(...conditions: Condition[]): Detector {
  return ({ session }) => session.findings.find(({ condition }) => conditions.includes(condition));
}
