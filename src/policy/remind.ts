import { pollIntervalOf } from '../config/thresholds.ts';
import { CONFIDENT, type Condition } from '../domain/analysis.ts';
import { elapsed } from '../domain/clock.ts';
import type { ActionRecord } from '../domain/history.ts';
import { withWaysOut, writeReminder } from '../messages/reminder.ts';
import { noteTried } from './incidents.ts';
import type { Ladder } from './ladders.ts';
import { adviceFor } from './lessons.ts';
import { askModel, takeWording } from './opinion.ts';
import { addAction, canBeMessaged, isReachedByRelay, queueMessage, withdrawReminders } from './queue.ts';
import type { Agent, Decision, Nudge } from './state.ts';
import { troubleSince, wasRemindedOf } from './trouble.ts';
import { type Climb, type Turn, thresholdsOf } from './turn.ts';

/** The template's words, for a reminder that is sent in `wait` milliseconds. */
export function reminderFor({ turn, agent, trouble }: Pick<Climb, 'turn' | 'agent' | 'trouble'>, wait = 0): string {
  return writeReminder({
    condition: trouble,
    again: wasRemindedOf(agent, trouble),
    duration: elapsed(turn.clock, troubleSince(agent)) + wait,
    particulars: agent.assessment.particulars,
    situation: turn.situation(agent.name),
    advice: adviceFor(turn, agent, trouble),
  });
}

/** The model is asked at the last poll that leaves it time to answer, so that a first reminder does not wait for it. */
export function prepareReminder(turn: Turn, agent: Agent, trouble: Condition, dueAt: number): void {
  const { config, relay, now, clock } = turn;
  if (!config.llm) return;
  const wait = dueAt - now;
  // Under a short threshold, every pause would be in its last poll.
  const isMostlyOver = wait <= elapsed(clock, troubleSince(agent));
  if (isMostlyOver && wait <= pollIntervalOf(config, relay) + config.llm.timeout) {
    askModel(turn, agent, reminderFor({ turn, agent, trouble }, wait));
  }
}

export function remind(at: Climb, ladder: Ladder): Decision {
  const { turn, agent, trouble, episode, open } = at;
  const { analysis, particulars } = agent.assessment;
  withdrawReminders(
    turn,
    agent,
    isReachedByRelay(agent) ? 'the relay did not take it in time' : 'it was never collected',
  );
  const interrupt = ladder.interrupts && !wasRemindedOf(agent, trouble) ? planInterrupt(at) : undefined;
  const message = { body: withWaysOut(takeWording(agent) ?? reminderFor(at)), about: trouble, interrupt };
  const action = queueMessage(turn, agent, { type: 'remind', reason: analysis.reason }, message);
  const fate = action.outcome === 'skipped' ? fateOfUnsent(at) : 'queued';
  episode.nudges.push({ actionId: action.id, at: turn.now, about: trouble, fate, count: particulars.count });
  if (action.outcome === 'skipped') {
    if (interrupt) Object.assign(interrupt, { outcome: 'skipped', detail: action.detail });
    return { name: 'remind_skipped', text: `A reminder is due, but was not sent: ${action.detail}.` };
  }
  episode.lastStep = interrupt ? 'interrupt' : 'remind';
  if (interrupt) noteTried(turn, open, 'interrupt', `Interrupted ${agent.name}`);
  noteTried(turn, open, 'remind', `Reminded ${agent.name}${episode.nudges.length > 1 ? ' again' : ''}`);
  return { name: 'remind', text: interrupt ? 'Interrupting it, then reminding it.' : 'Reminding it.' };
}

function fateOfUnsent({ turn, agent }: Climb): Nudge['fate'] {
  if (thresholdsOf(turn, agent).mode === 'observe') return 'observed';
  return canBeMessaged(agent) ? 'lost' : 'impossible';
}

function planInterrupt({ turn, agent }: Climb): ActionRecord | undefined {
  const obstacle = interruptObstacle(agent);
  const intent = { type: 'interrupt', reason: agent.assessment.analysis.reason } as const;
  const action = addAction(turn, agent, intent, obstacle ? 'skipped' : 'queued', obstacle);
  return obstacle ? undefined : action;
}

function interruptObstacle({ can, opinion, assessment }: Agent): string | undefined {
  if (!can.type) return 'this relay cannot press keys';
  if (opinion?.inForce) return 'only the model thinks it is hung';
  return assessment.analysis.confidence < CONFIDENT ? 'the evidence is too weak' : undefined;
}
