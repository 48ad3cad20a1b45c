import { type Assessment, type Condition, STATUS_OF } from '../domain/analysis.ts';
import { type Clock, dueAt } from '../domain/clock.ts';
import type { Observation, SentMessage } from '../domain/observation.ts';
import { redact } from '../domain/redact.ts';
import type { Thresholds } from '../domain/thresholds.ts';
import type { AgentMemory } from './memory.ts';

export type { AgentMemory } from './memory.ts';

export function perceive(
  previous: AgentMemory | undefined,
  observation: Observation,
  { clock, thresholds }: { clock: Clock; thresholds: Thresholds; sent: SentMessage[] },
): { memory: AgentMemory; assessment: Assessment } {
  const memory = previous ?? { firstSeenAt: clock.now, lines: [] };
  memory.task = observation.task ?? memory.task;
  const lines = (observation.screen?.lines ?? observation.logTail ?? memory.lines).filter(Boolean).map(redact);
  if (previous && lines.some((line) => !memory.lines.includes(line))) memory.lastProgressAt = clock.now;
  memory.lines = lines.slice(-100);
  const since = memory.lastProgressAt ?? memory.firstSeenAt;
  const due = dueAt(clock, since, thresholds.idleThreshold);
  const condition: Condition = observation.process !== 'running' ? 'exited' : clock.now >= due ? 'idle' : 'working';
  const analysis = {
    status: STATUS_OF[condition],
    condition,
    confidence: 80,
    reason: condition,
    evidence: [],
    recommendation: condition === 'idle' ? ('remind' as const) : ('none' as const),
    safeToType: condition !== 'exited',
  };
  const recheckAt = condition === 'working' ? due : undefined;
  const { lastProgressAt } = memory;
  return {
    memory,
    assessment: {
      analysis,
      particulars: {},
      since,
      lastProgressAt,
      recheckAt,
      busy: false,
      work: 'unfinished',
      receipts: {},
    },
  };
}
