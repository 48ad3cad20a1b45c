import { escalationGap } from '../../conditions/ladder.ts';
import type { Condition } from '../../domain/analysis.ts';
import { HOUR, MINUTE } from '../../domain/duration.ts';
import type { ActionOutcome, ActionRecord, ActionType } from '../../domain/history.ts';
import type { SentMessage } from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';
import { mark, plainLine, refFor, seal } from '../../messages/envelope.ts';
import { whyHeld } from '../life.ts';
import type { Agent } from '../state.ts';
import { nextId, type Transaction, thresholdsOf } from '../transaction.ts';
import { isLead } from '../trouble.ts';
import { withdrawCredit } from './credit.ts';
import type { Job } from './job.ts';

const LEAD_MESSAGES_PER_HOUR = 4;
const KEPT_ACTIONS = 6;
const KEPT_HASHES = 30;
/** How long a busy agent's next hook is waited for, before typing is tried instead. */
const HOOK_WAIT = MINUTE;

export interface Intent {
  type: ActionType;
  reason: string;
  by?: string;
}

export function addAction(
  tx: Transaction,
  agent: Agent,
  intent: Intent,
  outcome: ActionOutcome,
  detail?: string,
): ActionRecord {
  const action: ActionRecord = {
    id: nextId(tx),
    relay: tx.relay.id,
    agent: agent.name,
    incidentId: agent.episode?.incidentId,
    at: tx.now,
    by: 'tracker',
    ...intent,
    outcome,
    detail,
  };
  const isQueued = ({ outcome }: ActionRecord): boolean => outcome === 'queued';
  const recent = agent.actions.slice(1 - KEPT_ACTIONS);
  agent.actions = [...agent.actions.filter((old) => isQueued(old) || recent.includes(old)), action];
  tx.effects.actions.set(action.id, action);
  return action;
}

export function actionById(agent: Agent, actionId: string | undefined): ActionRecord | undefined {
  return agent.actions.find((action) => action.id === actionId);
}

export function settleAction(
  tx: Transaction,
  action: ActionRecord | undefined,
  outcome: ActionOutcome,
  detail?: string,
): void {
  if (!action) return;
  Object.assign(action, { outcome, detail: detail ?? action.detail });
  tx.effects.actions.set(action.id, action);
}

/** Gives the action its text, in its envelope. Our own words are bounded, and numbered if the agent has had them before. */
function writeMessage(agent: Agent, action: ActionRecord, body: string): void {
  action.ref = refFor(action.id);
  if (action.by !== 'tracker') {
    action.text = mark(plainLine(body), action.ref);
    return;
  }
  const digest = hash(body);
  const times = agent.heard.filter((heard) => heard === digest).length;
  agent.heard = [...agent.heard, digest].slice(-KEPT_HASHES);
  action.text = seal(times > 0 ? `Notice ${times + 1} on this: ${body}` : body, action.ref);
}

export function sentMessages(agent: Agent): SentMessage[] {
  return agent.actions.flatMap(({ ref, text, at }) => (ref && text ? [{ ref, text, at }] : []));
}

/** Otherwise a message can only wait for the agent's own hook or heartbeat. */
export function isReachedByRelay({ can }: Agent): boolean {
  return can.type || can.message;
}

export function canBeMessaged(agent: Agent): boolean {
  return (
    agent.process === 'running' && (isReachedByRelay(agent) || agent.pushes !== undefined || agent.can.inbox === true)
  );
}

/** A message of our own left in the input box is no obstacle: it is cleared first. */
export function typingObstacle({ assessment }: Agent): string | undefined {
  const { hazard, analysis } = assessment;
  if (hazard === 'own_draft' || (!hazard && analysis.safeToType)) return undefined;
  return `typing is unsafe (${hazard ?? 'unreadable'})`;
}

/** When the lead's hourly allowance next has room. Any other agent can be written to now. */
export function mayHearAt(tx: Transaction, agent: Agent): number {
  if (!isLead(tx, agent)) return 0;
  return (tx.fleet.lead.messageTimes.at(-LEAD_MESSAGES_PER_HOUR) ?? -Infinity) + HOUR;
}

/** Queues a message, or records why it cannot go. */
export function queueMessage(
  tx: Transaction,
  agent: Agent,
  intent: Intent,
  message: { body: string; about?: Condition; interrupt?: ActionRecord },
): ActionRecord {
  const thresholds = thresholdsOf(tx, agent);
  const hookIsComing = agent.pushes === 'hooks' && agent.assessment.busy && message.about !== 'hung';
  // A hook's reply needs no screen.
  const direct = isReachedByRelay(agent) && !(hookIsComing && agent.assessment.hazard === 'unreadable');
  let obstacle = canBeMessaged(agent) ? undefined : 'this relay has no way to send the agent a message';
  if (direct) obstacle ??= typingObstacle(agent);
  if (intent.by === undefined) obstacle ??= whyHeld(agent);
  if (thresholds.mode === 'observe') obstacle = 'observe mode';
  const action = addAction(tx, agent, intent, obstacle ? 'skipped' : 'queued', obstacle);
  writeMessage(agent, action, message.body);
  if (isLead(tx, agent) && intent.by === undefined) {
    const { lead } = tx.fleet;
    lead.messageTimes = [...lead.messageTimes, tx.now].slice(-LEAD_MESSAGES_PER_HOUR);
  }
  if (obstacle) return action;

  const wait = hookIsComing ? Math.min(HOOK_WAIT, escalationGap(thresholds) / 2) : 0;
  agent.jobs.push({
    kind: 'message',
    actionId: action.id,
    about: message.about,
    interruptId: message.interrupt?.id,
    notBefore: direct ? tx.now + wait : null,
    attempts: 0,
  });
  return action;
}

export function removeJob(tx: Transaction, agent: Agent, job: Job, outcome: ActionOutcome, detail?: string): void {
  agent.jobs = agent.jobs.filter((other) => other !== job);
  const action = actionById(agent, job.actionId);
  settleAction(tx, action, outcome, detail);
  withdrawCredit(tx, agent, action);
  if (job.kind !== 'message' || !job.interruptId) return;
  const interrupt = actionById(agent, job.interruptId);
  settleAction(tx, interrupt, job.phase ? 'done' : 'skipped', job.phase ? undefined : detail);
  withdrawCredit(tx, agent, interrupt);
}

/** Drops the queued jobs that `which` picks, unless they are already under way. */
export function withdrawJobs(tx: Transaction, agent: Agent, why: string, which: (job: Job) => boolean): void {
  for (const job of agent.jobs) {
    if (job.phase || !which(job)) continue;
    removeJob(tx, agent, job, 'skipped', why);
    const nudge = agent.episode?.nudges.find(({ actionId }) => actionId === job.actionId);
    if (nudge) nudge.fate = 'lost';
  }
}

export function withdrawReminders(tx: Transaction, agent: Agent, why: string): void {
  withdrawJobs(tx, agent, why, (job) => job.kind === 'message' && job.about !== undefined);
}
