import { CONFIDENT } from '../../domain/analysis.ts';
import { DAY, HOUR } from '../../domain/duration.ts';
import type { Census } from '../incidents/shared-cause.ts';
import { addAction, mayHearAt } from '../jobs/queue.ts';
import type { Decision } from '../state.ts';
import { type StepContext, thresholdsOf } from '../transaction.ts';
import { escalate } from './escalate.ts';
import { awaitOpinion } from './opinion.ts';
import { remind, reminderFor } from './remind.ts';
import { blockTask, restartByPolicy, restartObstacle, type Strategy } from './restarts.ts';
import { scheduleFor } from './schedule.ts';

/** Takes the steps that are due, and says what was done. */
export function takeDueSteps(at: StepContext, census: Census): Decision | undefined {
  const { tx, agent, trouble } = at;
  if (trouble === 'rate_limited') followReset(at);
  // Worked out anew each time, since a reminder that cannot be sent brings the alert forward.
  const isDue = (step: 'remind' | 'escalate' | 'restart'): boolean =>
    (scheduleFor(tx, agent, trouble)[step] ?? Infinity) <= tx.now;
  const { ladder } = scheduleFor(tx, agent, trouble);
  const obstacle = restartObstacle(tx, agent, trouble, census);
  const strategy = isDue('restart') ? ladder.restart?.strategy : undefined;
  const restarts = strategy !== undefined && !obstacle;
  const reminds = isDue('remind') && !restarts && mayHearAt(tx, agent) <= tx.now;

  // What needs a person at once does not wait for a second opinion.
  const worthAsking = reminds || (agent.assessment.analysis.confidence < CONFIDENT && isDue('escalate'));
  if (worthAsking && awaitOpinion(tx, agent, reminds ? reminderFor(at) : undefined)) {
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
function followReset({ tx, agent, episode }: StepContext): void {
  const { resetAt } = agent.assessment.particulars;
  const fixed = episode.resetAt;
  const resumed = fixed !== undefined && episode.nudges.some((nudge) => nudge.at >= fixed);
  // The same banner again reads as that time tomorrow, give or take a change of the clocks.
  const differs = Math.abs((resetAt ?? 0) - (fixed ?? 0) - DAY) > HOUR;
  const isNew = resumed && (agent.assessment.since > fixed || differs) && (resetAt ?? 0) > tx.now;
  if (fixed === undefined || isNew) episode.resetAt = resetAt;
  episode.limitSince ??= agent.assessment.since;
}

function restartOrBlock({ tx, agent, open }: StepContext, strategy: Strategy): Decision {
  if (agent.budget.restarts >= thresholdsOf(tx, agent).restartMaxAttempts) {
    blockTask(tx, agent, open);
    return { name: 'task_blocked', text: 'Its restarts are spent, so the task is marked blocked.' };
  }
  restartByPolicy(tx, agent, strategy);
  return { name: 'restart', text: 'Restarting it.' };
}

function holdRestart({ tx, agent, episode }: StepContext, obstacle: string): Decision | undefined {
  if (episode.heldBack.includes(obstacle)) return undefined;
  episode.heldBack.push(obstacle);
  addAction(tx, agent, { type: 'restart', reason: agent.assessment.analysis.reason }, 'skipped', obstacle);
  return { name: 'restart_held', text: `Not restarting it: ${obstacle}.` };
}
