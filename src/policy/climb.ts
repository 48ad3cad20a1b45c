import { CONFIDENT, type Condition } from '../domain/analysis.ts';
import { elapsed } from '../domain/clock.ts';
import { describeCondition } from '../messages/conditions.ts';
import { withWaysOut, writeReminder } from '../messages/reminder.ts';
import { noteTried, raiseSeverity, tellPerson } from './incidents.ts';
import { tellLead } from './lead.ts';
import { adviceFor } from './lessons.ts';
import { awaitOpinion, takeWording } from './opinion.ts';
import { actionById, addAction, canBeMessaged, mayHearAt, queueMessage, withdrawReminders } from './queue.ts';
import { blockTask, handoffFor, restartByPolicy, restartObstacle, strategyFor } from './restarts.ts';
import { type Schedule, scheduleFor } from './schedule.ts';
import type { Census } from './shared-cause.ts';
import type { Action, Agent, Case, Episode, Nudge } from './state.ts';
import { troubleSince } from './trouble.ts';
import { type Turn, thresholdsOf } from './turn.ts';

type Decision = Agent['decision'];

/** One agent on the ladder at one moment. */
export interface Climb {
  turn: Turn;
  census: Census;
  agent: Agent;
  trouble: Condition;
  episode: Episode;
  open: Case;
}

/** Takes the steps that are due, and says what was done. */
export function climb(at: Climb): Decision | undefined {
  const { turn, agent, trouble, episode, open } = at;
  if (trouble === 'rate_limited') followReset(turn, agent, episode);
  const isDue = (due: number | undefined): boolean => due !== undefined && due <= turn.now;
  let schedule = scheduleFor(turn, agent, trouble);
  const obstacle = restartObstacle(turn, agent, trouble, at.census);
  const restarts = isDue(schedule.restart) && !obstacle;
  const reminds = isDue(schedule.remind) && !restarts && mayHearAt(turn, agent) <= turn.now;

  // What needs a person at once does not wait for a second opinion.
  const worthAsking = reminds || (isDue(schedule.escalate) && agent.assessment.analysis.confidence < CONFIDENT);
  if (worthAsking && awaitOpinion(turn, agent, reminds ? reminderFor(at) : undefined)) {
    return { name: 'consulting', text: 'Asking the model before acting.' };
  }

  const taken: Decision[] = [];
  if (reminds) {
    taken.push(remind(at, schedule));
    schedule = scheduleFor(turn, agent, trouble);
  }
  if (isDue(schedule.escalate) && !(restarts && schedule.ladder.escalate === 'unless_restarted')) {
    taken.push(escalate(at, schedule));
  }
  if (restarts && schedule.ladder.restart) {
    if (agent.ledger.restarts >= thresholdsOf(turn, agent).restartMaxAttempts) {
      blockTask(turn, agent, open);
      taken.push({ name: 'task_blocked', text: 'Its restarts are spent, so the task is marked blocked.' });
    } else {
      restartByPolicy(turn, agent, schedule.ladder.restart.strategy);
      taken.push({ name: 'restart', text: 'Restarting it.' });
    }
  } else if (isDue(schedule.restart) && obstacle && !episode.heldBack.includes(obstacle)) {
    episode.heldBack.push(obstacle);
    addAction(turn, agent, { type: 'restart', reason: agent.assessment.analysis.reason }, 'skipped', obstacle);
    taken.push({ name: 'restart_held', text: `Not restarting it: ${obstacle}.` });
  }
  const last = taken.at(-1);
  return last && { name: last.name, text: taken.map(({ text }) => text).join(' ') };
}

/** A reset time is fixed until its resume has been sent; only a limit met after that is a new one. */
function followReset(turn: Turn, agent: Agent, episode: Episode): void {
  const { resetAt } = agent.assessment.particulars;
  const fixed = episode.resetAt;
  const resumed = fixed !== undefined && episode.nudges.some((nudge) => nudge.at >= fixed);
  const isNew = resumed && agent.assessment.since > fixed && (resetAt ?? 0) > turn.now;
  if (fixed === undefined || isNew) episode.resetAt = resetAt;
  episode.limitSince ??= agent.assessment.since;
}

function reminderFor({ turn, agent, trouble, episode }: Climb): string {
  return writeReminder({
    condition: trouble,
    again: episode.nudges.length > 0,
    duration: elapsed(turn.clock, troubleSince(agent)),
    particulars: agent.assessment.particulars,
    situation: { ...turn.situation(agent.name), task: agent.task },
    advice: adviceFor(turn, agent, trouble),
  });
}

function remind(at: Climb, { ladder }: Schedule): Decision {
  const { turn, agent, trouble, episode, open } = at;
  const { analysis, particulars } = agent.assessment;
  withdrawReminders(turn, agent, 'it was never collected');
  const interrupt = ladder.interrupts && episode.nudges.length === 0 ? planInterrupt(at) : undefined;
  const body = withWaysOut(takeWording(agent) ?? reminderFor(at));
  const action = queueMessage(
    turn,
    agent,
    { type: 'remind', reason: analysis.reason },
    { body, about: trouble, interrupt },
  );
  const observing = thresholdsOf(turn, agent).mode === 'observe';
  let fate: Nudge['fate'] = 'queued';
  if (action.outcome === 'skipped') fate = observing ? 'sent' : canBeMessaged(agent) ? 'lost' : 'impossible';
  episode.nudges.push({ actionId: action.id, at: turn.now, fate, count: particulars.count });
  if (action.outcome === 'skipped') {
    if (interrupt) Object.assign(interrupt, { outcome: 'skipped', detail: action.detail });
    return { name: 'remind_skipped', text: `A reminder is due, but was not sent: ${action.detail}.` };
  }
  episode.lastStep = interrupt ? 'interrupt' : 'remind';
  if (interrupt) noteTried(turn, open, 'interrupt', `Interrupted ${agent.name}`);
  noteTried(turn, open, 'remind', `Reminded ${agent.name}${episode.nudges.length > 1 ? ' again' : ''}`);
  return { name: 'remind', text: interrupt ? 'Interrupting it, then reminding it.' : 'Reminding it.' };
}

function planInterrupt({ turn, agent }: Climb): Action | undefined {
  const { analysis } = agent.assessment;
  let obstacle: string | undefined;
  if (!agent.can.type) obstacle = 'this relay cannot press keys';
  else if (agent.opinion?.inForce) obstacle = 'only the model thinks it is hung';
  else if (analysis.confidence < CONFIDENT) obstacle = 'the evidence is too weak';
  const action = addAction(
    turn,
    agent,
    { type: 'interrupt', reason: analysis.reason },
    obstacle ? 'skipped' : 'queued',
    obstacle,
  );
  return obstacle ? undefined : action;
}

function escalate(at: Climb, { ladder }: Schedule): Decision {
  const { turn, agent, trouble, episode, open } = at;
  const { incident } = open;
  const { reason, evidence } = agent.assessment.analysis;
  const overdue = episode.escalatedFor.includes(trouble);
  if (overdue) {
    episode.limitOverdue = true;
    raiseSeverity(turn, open, 'warning');
  } else {
    episode.escalatedFor.push(trouble);
  }
  if (episode.lastStep !== 'restart') episode.lastStep = 'escalate';
  if (incident.severity !== 'info')
    tellLead(turn, agent, `${agent.name} ${describeCondition(trouble)}; a person was alerted.`);
  // Those who join a shared cause add to its list, not to its alerts.
  if (incident.agent === null && incident.escalatedAt !== undefined && !overdue) {
    return { name: 'shared_cause', text: 'A person is told of this once, for all the agents it affects.' };
  }
  Object.assign(incident, { reason, evidence });
  if (ladder.restart && incident.agent !== null) {
    open.handoff = handoffFor(turn, agent, strategyFor(agent, ladder.restart.strategy));
  }
  addAction(
    turn,
    agent,
    { type: 'escalate', reason },
    'done',
    incident.severity === 'info' ? 'for information' : undefined,
  );
  noteTried(turn, open, 'escalate', 'Alerted a person');
  tellPerson(
    turn,
    open,
    overdue ? 'The limit has not cleared when it should have.' : whyEscalated(agent, episode, reason),
  );
  return { name: 'escalate', text: 'Alerting a person.' };
}

function whyEscalated(agent: Agent, episode: Episode, reason: string): string {
  const sentence = reason.replace(/\.?$/, '.');
  if (episode.skipsReminders) return `${sentence} This keeps happening on one task, so reminders were skipped.`;
  const [first] = episode.nudges;
  if (!first) return sentence;
  if (first.fate === 'sent') return `${sentence} A reminder brought no lasting progress.`;
  const why = actionById(agent, first.actionId)?.detail;
  return `${sentence} The reminder never reached it${why ? `: ${why}` : ''}.`;
}
