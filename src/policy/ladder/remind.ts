import type { Ladder } from '../../conditions/ladder.ts';
import { pollIntervalOf } from '../../config/thresholds.ts';
import { CONFIDENT, type Condition } from '../../domain/analysis.ts';
import { elapsed } from '../../domain/clock.ts';
import type { ActionRecord } from '../../domain/history.ts';
import { withWaysOut, writeReminder } from '../../messages/reminder.ts';
import { noteTried } from '../incidents/incidents.ts';
import { noteStep } from '../jobs/credit.ts';
import { addAction, canBeMessaged, isReachedByRelay, queueMessage, withdrawReminders } from '../jobs/queue.ts';
import type { Agent, Decision, Nudge } from '../state.ts';
import { type StepContext, type Transaction, thresholdsOf } from '../transaction.ts';
import { troubleSince, wasRemindedOf } from '../trouble.ts';
import { adviceFor } from './lessons.ts';
import { askModel, modelTimeout, takeWording } from './opinion.ts';
import { withoutRefusals } from './refusals.ts';

/** The template's words, for a reminder that is sent in `wait` milliseconds. */
export function reminderFor({ tx, agent, trouble }: Pick<StepContext, 'tx' | 'agent' | 'trouble'>, wait = 0): string {
  return writeReminder({
    condition: trouble,
    again: wasRemindedOf(agent, trouble),
    duration: elapsed(tx.clock, troubleSince(agent)) + wait,
    particulars: agent.assessment.particulars,
    situation: withoutRefusals(tx.situation(agent.name), agent),
    advice: adviceFor(tx, agent, trouble),
  });
}

/** The model is asked at the last poll that leaves it time to answer, so that a first reminder does not wait for it. */
export function prepareReminder(tx: Transaction, agent: Agent, trouble: Condition, dueAt: number): void {
  const { config, relay, now, clock } = tx;
  const timeout = modelTimeout(tx);
  if (timeout === undefined) return;
  const wait = dueAt - now;
  // Under a short threshold, every pause would be in its last poll.
  const isMostlyOver = wait <= elapsed(clock, troubleSince(agent));
  if (isMostlyOver && wait <= pollIntervalOf(config, relay) + timeout) {
    askModel(tx, agent, reminderFor({ tx, agent, trouble }, wait));
  }
}

export function remind(at: StepContext, ladder: Ladder): Decision {
  const { tx, agent, trouble, episode, open } = at;
  const { analysis, particulars } = agent.assessment;
  withdrawReminders(
    tx,
    agent,
    isReachedByRelay(agent) ? 'the relay did not take it in time' : 'it was never collected',
  );
  const interrupt = ladder.interrupts && !wasRemindedOf(agent, trouble) ? planInterrupt(at) : undefined;
  const message = { body: withWaysOut(takeWording(agent) ?? reminderFor(at)), about: trouble, interrupt };
  const action = queueMessage(tx, agent, { type: 'remind', reason: analysis.reason }, message);
  const fate = action.outcome === 'skipped' ? fateOfUnsent(at) : 'queued';
  episode.nudges.push({ actionId: action.id, at: tx.now, about: trouble, fate, count: particulars.count });
  if (action.outcome === 'skipped') {
    if (interrupt) Object.assign(interrupt, { outcome: 'skipped', detail: action.detail });
    return { name: 'remind_skipped', text: `A reminder is due, but was not sent: ${action.detail}.` };
  }
  noteStep(episode, interrupt ? 'interrupt' : 'remind', (interrupt ?? action).id);
  if (interrupt) noteTried(tx, open, 'interrupt', `Interrupted ${agent.name}`);
  noteTried(tx, open, 'remind', `Reminded ${agent.name}${episode.nudges.length > 1 ? ' again' : ''}`);
  return { name: 'remind', text: interrupt ? 'Interrupting it, then reminding it.' : 'Reminding it.' };
}

function fateOfUnsent({ tx, agent }: StepContext): Nudge['fate'] {
  if (thresholdsOf(tx, agent).mode === 'observe') return 'observed';
  return canBeMessaged(agent) ? 'lost' : 'impossible';
}

function planInterrupt({ tx, agent }: StepContext): ActionRecord | undefined {
  const obstacle = interruptObstacle(agent);
  const intent = { type: 'interrupt', reason: agent.assessment.analysis.reason } as const;
  const action = addAction(tx, agent, intent, obstacle ? 'skipped' : 'queued', obstacle);
  return obstacle ? undefined : action;
}

function interruptObstacle({ can, opinion, assessment }: Agent): string | undefined {
  if (!can.type) return 'this relay cannot press keys';
  if (opinion?.inForce) return 'only the model thinks it is hung';
  return assessment.analysis.confidence < CONFIDENT ? 'the evidence is too weak' : undefined;
}
