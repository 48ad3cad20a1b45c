import { type Analysis, CONFIDENT, type Condition, type Finding } from '../domain/analysis.ts';
import type { Evidence } from './detectors/evidence.ts';

type Recommendation = Analysis['recommendation'];

const FIRST_RESPONSE: Record<Condition, Recommendation> = {
  working: 'none',
  done: 'none',
  paused: 'none',
  idle: 'remind',
  asking: 'escalate',
  permission_prompt: 'escalate',
  unsent_input: 'escalate',
  auth: 'escalate',
  quota: 'escalate',
  rate_limited: 'remind',
  api_errors: 'remind',
  loop: 'remind',
  error_loop: 'remind',
  regression: 'remind',
  hung: 'remind',
  context_low: 'remind',
  context_full: 'restart',
  minimal_replies: 'remind',
  silent: 'remind',
  critical_error: 'escalate',
  memory: 'escalate',
  exited: 'escalate',
};

/** The next step that the finding calls for on its own. The ladder, which knows what has been tried, has the last word. */
export function recommend(
  finding: Finding,
  since: number,
  unfinished: boolean,
  safe: boolean,
  evidence: Evidence,
): Recommendation {
  if (!isDue(finding, since, unfinished, evidence)) return 'none';
  const { condition, confidence, count = 0 } = finding;
  const step = FIRST_RESPONSE[condition];
  if (condition === 'error_loop' && count >= evidence.thresholds.errorLoopThreshold) return 'escalate';
  if (step === 'restart' && (confidence < CONFIDENT || !evidence.memory.task)) return 'escalate';
  return step === 'remind' && !safe ? 'escalate' : step;
}

function isDue(
  finding: Finding,
  since: number,
  unfinished: boolean,
  { memory, thresholds, hasPassed }: Evidence,
): boolean {
  switch (finding.condition) {
    case 'idle':
      return unfinished && hasPassed(since, thresholds.idleThreshold);
    case 'unsent_input':
      return hasPassed(since, thresholds.idleThreshold);
    case 'context_low':
      return unfinished;
    case 'exited':
      return unfinished && memory.process !== 'released';
    case 'api_errors':
      return !finding.selfRecovering;
    case 'rate_limited':
      return !finding.selfRecovering && hasPassed(since, (finding.resetAt ?? since + thresholds.idleThreshold) - since);
    default:
      return true;
  }
}
