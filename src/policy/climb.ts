import { CONFIDENT } from '../domain/analysis.ts';
import { DAY, HOUR } from '../domain/duration.ts';
import { escalate } from './escalate.ts';
import { awaitOpinion } from './opinion.ts';
import { addAction, mayHearAt } from './queue.ts';
import { remind, reminderFor } from './remind.ts';
import { blockTask, restartByPolicy, restartObstacle, type Strategy } from './restarts.ts';
import { scheduleFor } from './schedule.ts';
import type { Census } from './shared-cause.ts';
import type { Decision } from './state.ts';
import { type Climb, thresholdsOf } from './turn.ts';

/** Takes the steps that are due, and says what was done. */
export function climb(at: Climb, census: Census): Decision | undefined {
  const { turn, agent, trouble } = at;
  if (trouble === 'rate_limited') followReset(at);
  // Worked out anew each time, since a reminder that cannot be sent brings the alert forward.
  const isDue = (step: 'remind' | 'escalate' | 'restart'): boolean =>
    (scheduleFor(turn, agent, trouble)[step] ?? Infinity) <= turn.now;
  const { ladder } = scheduleFor(turn, agent, trouble);
  const obstacle = restartObstacle(turn, agent, trouble, census);
  const strategy = isDue('restart') ? ladder.restart?.strategy : undefined;
  const restarts = strategy !== undefined && !obstacle;
  const reminds = isDue('remind') && !restarts && mayHearAt(turn, agent) <= turn.now;

  // What needs a person at once does not wait for a second opinion.
  const worthAsking = reminds || (agent.assessment.analysis.confidence < CONFIDENT && isDue('escalate'));
  if (worthAsking && awaitOpinion(turn, agent, reminds ? reminderFor(at) : undefined)) {
    return { name: 'consulting', text: 'Asking the model before acting.' };
  }

  const taken = [
    reminds && remind(at, ladder),
    isDue('escalate') && !(restarts && ladder.escalate === 'unless_restarted') && escalate(at, ladder, obstacle),
    strategy && (obstacle ? holdRestart(at, obstacle) : restartOrBlock(at, strategy)),
  ].filter((decision) => typeof decision === 'object');
  const last = taken.at(-1);
  return last && { name: last.name, text: taken.map(({ text }) => text).join(' ') };
}

/** A reset time is fixed until its resume has been sent; only a limit met after that is a new one. */
function followReset({ turn, agent, episode }: Climb): void {
  const { resetAt } = agent.assessment.particulars;
  const fixed = episode.resetAt;
  const resumed = fixed !== undefined && episode.nudges.some((nudge) => nudge.at >= fixed);
  // The same banner again reads as that time tomorrow, give or take a change of the clocks.
  const differs = Math.abs((resetAt ?? 0) - (fixed ?? 0) - DAY) > HOUR;
  const isNew = resumed && (agent.assessment.since > fixed || differs) && (resetAt ?? 0) > turn.now;
  if (fixed === undefined || isNew) episode.resetAt = resetAt;
  episode.limitSince ??= agent.assessment.since;
}

function restartOrBlock({ turn, agent, open }: Climb, strategy: Strategy): Decision {
  if (agent.ledger.restarts >= thresholdsOf(turn, agent).restartMaxAttempts) {
    blockTask(turn, agent, open);
    return { name: 'task_blocked', text: 'Its restarts are spent, so the task is marked blocked.' };
  }
  restartByPolicy(turn, agent, strategy);
  return { name: 'restart', text: 'Restarting it.' };
}

function holdRestart({ turn, agent, episode }: Climb, obstacle: string): Decision | undefined {
  if (episode.heldBack.includes(obstacle)) return undefined;
  episode.heldBack.push(obstacle);
  addAction(turn, agent, { type: 'restart', reason: agent.assessment.analysis.reason }, 'skipped', obstacle);
  return { name: 'restart_held', text: `Not restarting it: ${obstacle}.` };
}
