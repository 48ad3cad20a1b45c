import { statusOf } from '../../conditions/index.ts';
import { agentConfigFor } from '../../config/thresholds.ts';
import { CONFIDENT, type Condition } from '../../domain/analysis.ts';
import { HOUR } from '../../domain/duration.ts';
import type { ActionRecord } from '../../domain/history.ts';
import type { IncidentCondition } from '../../domain/incident.ts';
import type { Step } from '../../domain/observation.ts';
import { redact } from '../../domain/redact.ts';
import { plural } from '../../domain/text.ts';
import { abridge, mark, refFor, STORED_HANDOFF_LENGTH } from '../../messages/envelope.ts';
import { HANDOFF_STEPS, writeFirstTask, writeHandoff } from '../../messages/handoff.ts';
import { writeMoveOn } from '../../messages/reminder.ts';
import { incidentById, noteTried, raiseSeverity, saveIncident, tellPerson } from '../incidents/incidents.ts';
import type { Census } from '../incidents/shared-cause.ts';
import { noteStep } from '../jobs/credit.ts';
import { addAction, type Intent, mayHearAt, queueMessage, withdrawJobs } from '../jobs/queue.ts';
import { tellLead } from '../lead/notices.ts';
import { endGracePeriod, whyHeld } from '../life.ts';
import type { Agent, OpenIncident } from '../state.ts';
import { recordEvent, type Transaction, thresholdsOf } from '../transaction.ts';
import { progressedSince, troubleOf } from '../trouble.ts';
import { adviceFor } from './lessons.ts';
import { withoutRefusals } from './refusals.ts';
import { scheduleFor } from './schedule.ts';

const KEPT_RECOVERIES = 5;

type Launched = Pick<ActionRecord, 'text' | 'ref'> & { wholeText?: string };

export type Strategy = 'resume' | 'fresh';

/** Why the tracker may not restart this agent by itself, if it may not. */
export function restartObstacle(tx: Transaction, agent: Agent, trouble: Condition, census: Census): string | undefined {
  const { mode, autoRestart } = thresholdsOf(tx, agent);
  const { analysis, work, hazard } = agent.assessment;
  const nudges = agent.episode?.nudges ?? [];
  if (!autoRestart) return 'autoRestart is off';
  if (mode === 'observe') return 'observe mode';
  if (whyHeld(agent)) return whyHeld(agent);
  if (!agent.can.start) return 'there is no way to start it again';
  if (agent.task === undefined) return 'its task is not known';
  const preferred = scheduleFor(tx, agent, trouble).ladder.restart?.strategy ?? 'resume';
  const lossy = strategyFor(agent, preferred) === 'fresh' && whyNotFresh(tx, agent);
  if (lossy) return lossy;
  if (statusOf(trouble) === 'blocked') return 'it is blocked, which a restart cannot help';
  if (trouble === 'exited' && wasLockedOut(agent)) return 'it was signed out or out of credit when it ended';
  if (work === 'finished' && trouble !== 'minimal_replies') return 'its work is finished';
  if (hazard === 'person' || hazard === 'draft') return 'a person is at its terminal';
  if (agent.opinion?.inForce) return 'only the model thinks it is stuck';
  if (analysis.confidence < CONFIDENT) return 'the evidence is too weak';
  if (census.mostFailing) return 'most of the relay is failing at once';
  // For a hung or silent agent, not taking a message is the very symptom.
  const unreached = nudges.length > 0 && nudges.every(({ fate }) => fate === 'lost' || fate === 'queued');
  if (unreached && trouble === 'idle') return 'no reminder has reached it';
  const lastHour = tx.fleet.restartTimes.filter((at) => at > tx.now - HOUR);
  if (lastHour.length >= tx.config.restartsPerHour) return "the relay's restarts for this hour are used up";
  return undefined;
}

/** Such an exit is no crash, and each new process would try the bad credentials again. */
function wasLockedOut({ episode, assessment }: Agent): boolean {
  const { condition, at = 0 } = episode?.outsideCause ?? {};
  return (condition === 'auth' || condition === 'quota') && !progressedSince(assessment, at);
}

/** A conversation is resumed once. If that did not help, the conversation may be the trouble. */
export function strategyFor(agent: Agent, preferred: Strategy): Strategy {
  const canResume = agent.can.resume && agent.sessionId !== undefined;
  const last = agent.recoveries.at(-1);
  const resumedInVain = last?.strategy === 'resume' && last.outcome === 'failed';
  return preferred === 'resume' && canResume && !resumedInVain ? 'resume' : 'fresh';
}

/** What is remembered of a task is bounded, but the configuration has all of it. */
function wholeTask(tx: Transaction, { name }: Agent): { task: string | undefined; isCut: boolean } {
  const { task, taskCut } = tx.situation(name);
  if (!task?.endsWith('…')) return { task, isCut: taskCut === true };
  const { task: configured, spawn } = agentConfigFor(tx.relay, name);
  const start = task.slice(0, -1);
  const whole = [configured, spawn?.task].find((each) => each !== undefined && redact(each).startsWith(start));
  return { task: whole ?? task, isCut: taskCut === true && whole === undefined };
}

/** A new conversation that had only part of its task would finish that part, and say that it was done. */
export function whyNotFresh(tx: Transaction, agent: Agent): string | undefined {
  return wholeTask(tx, agent).isCut
    ? 'only part of its task is known, so a fresh start would lose the rest'
    : undefined;
}

function stepsOnTask(tx: Transaction, { name, budget: { before }, generation }: Agent): Step[] {
  // A restart that was called off left the same process, whose steps are still known.
  const earlier = before && before.generation < generation ? before.steps : [];
  return [...earlier, ...tx.situation(name).steps].slice(-HANDOFF_STEPS);
}

/** The copy that is kept with an incident. */
export function handoffFor(tx: Transaction, agent: Agent, strategy: Strategy): string {
  return abridge(wholeHandoff(tx, agent, strategy), STORED_HANDOFF_LENGTH);
}

/** `request` is a person's reason for the restart. */
function wholeHandoff(tx: Transaction, agent: Agent, strategy: Strategy, request?: string): string {
  const { analysis, particulars } = agent.assessment;
  return writeHandoff({
    strategy,
    attempt: agent.budget.restarts + 2,
    condition: analysis.condition,
    fault: troubleOf(agent) && analysis.reason,
    request,
    particulars,
    situation: {
      ...withoutRefusals(tx.situation(agent.name), agent),
      task: wholeTask(tx, agent).task,
      steps: stepsOnTask(tx, agent),
    },
    advice: adviceFor(tx, agent, analysis.condition),
  });
}

/** The handoff and the last output are stored with the job, so they are safe before anything is stopped. */
export function queueRestart(
  tx: Transaction,
  agent: Agent,
  strategy: Strategy,
  intent: Omit<Intent, 'type'>,
): ActionRecord {
  const whole = wholeHandoff(tx, agent, strategy, intent.by && intent.reason);
  const handoff = abridge(whole, STORED_HANDOFF_LENGTH);
  agent.budget.before = { generation: agent.generation, steps: stepsOnTask(tx, agent) };
  withdrawJobs(tx, agent, 'the agent was restarted first', (job) => job.kind === 'message');
  const action = addAction(tx, agent, { ...intent, type: 'restart' }, 'queued');
  agent.jobs.push({
    kind: 'restart',
    actionId: action.id,
    wholeText: attach(action, whole),
    runId: agent.runId,
    resumeSessionId: strategy === 'resume' ? agent.sessionId : undefined,
    notBefore: tx.now,
    attempts: 0,
  });
  const trigger: IncidentCondition = intent.by ? 'manual' : agent.assessment.analysis.condition;
  const attempt = agent.budget.restarts + 1;
  concludeRecovery(agent, 'failed', 'it had to be restarted again');
  agent.recoveries = [
    ...agent.recoveries,
    { id: action.id, at: tx.now, by: action.by, trigger, strategy, attempt, handoff, outcome: 'pending' as const },
  ].slice(-KEPT_RECOVERIES);
  agent.health.recoveryAttempts++;

  const open = incidentById(tx, agent.episode?.incidentId);
  if (open && agent.episode) {
    noteStep(agent.episode, 'restart', action.id);
    if (open.incident.agent !== null) open.handoff = handoff;
    const how = strategy === 'resume' ? 'resuming its conversation' : 'afresh';
    noteTried(tx, open, 'restart', `Restarted ${agent.name} ${how}${intent.by ? `, asked by ${intent.by}` : ''}`);
    saveIncident(tx, open, true);
  } else {
    const lastOutput = tx.situation(agent.name).logLines.join('\n');
    recordEvent(tx, { type: 'last_output', text: lastOutput, agent: agent.name, by: action.by });
  }
  return action;
}

/** An agent that has had a task is handed it again. Any other gets the one in its recipe. */
export function queueStart(tx: Transaction, agent: Agent, intent: Omit<Intent, 'type'>): ActionRecord {
  const action = addAction(tx, agent, { ...intent, type: 'start' }, 'queued');
  const hasTask = agent.readAt > 0 && tx.situation(agent.name).task !== undefined && !whyNotFresh(tx, agent);
  const wholeText = hasTask ? attach(action, wholeHandoff(tx, agent, 'fresh')) : undefined;
  agent.jobs.push({
    kind: 'start',
    actionId: action.id,
    wholeText,
    runId: agent.runId,
    notBefore: tx.now,
    attempts: 0,
  });
  return action;
}

/** For a program whose arguments could not hold it: the handoff of this launch, or else its configured task. */
export function queueHandoff(tx: Transaction, agent: Agent, launch: Launched, notBefore: number): void {
  const { task: configured, spawn } = agentConfigFor(tx.relay, agent.name);
  const task = spawn?.task ?? configured;
  if (!launch.text && !task) return;
  const action = addAction(tx, agent, { type: 'notice', reason: 'the handoff for its new process' }, 'queued');
  Object.assign(action, { text: launch.text, ref: launch.ref });
  const wholeText = launch.text ? launch.wholeText : attach(action, writeFirstTask(task ?? ''));
  agent.jobs.push({ kind: 'message', actionId: action.id, wholeText, notBefore, attempts: 0 });
}

/** Makes a handoff the action's text. Gives the whole of it if the action keeps only part. */
function attach(action: ActionRecord, whole: string): string | undefined {
  const kept = abridge(whole, STORED_HANDOFF_LENGTH);
  action.ref = refFor(action.id);
  action.text = mark(kept, action.ref);
  return whole === kept ? undefined : mark(whole, action.ref);
}

export function restartByPolicy(tx: Transaction, agent: Agent, preferred: Strategy): void {
  const { budget } = agent;
  queueRestart(tx, agent, strategyFor(agent, preferred), { reason: agent.assessment.analysis.reason });
  budget.restarts++;
  budget.lastRestartAt = tx.now;
  tx.fleet.restartTimes = [...tx.fleet.restartTimes.filter((at) => at > tx.now - HOUR), tx.now];
}

/** Tells a person of a restart that has been carried out. */
export function announceRestart(tx: Transaction, agent: Agent, by: string): void {
  const open = incidentById(tx, agent.episode?.incidentId);
  if (!open || !tx.config.notices.restarts) return;
  if (by === 'tracker') {
    const { restartMaxAttempts } = thresholdsOf(tx, agent);
    tellPerson(tx, open, `Restarted ${agent.name} (restart ${agent.budget.restarts} of ${restartMaxAttempts}).`);
  } else if (open.alertedAt !== undefined) {
    tellPerson(tx, open, `${by} restarted ${agent.name}.`);
  }
}

/** The task's restarts are spent: it goes back to the lead and a person. */
export function blockTask(tx: Transaction, agent: Agent, open: OpenIncident): void {
  agent.budget.blocked = true;
  const text = `${agent.name}'s task is blocked after ${plural(agent.budget.restarts, 'restart')}: reassign it.`;
  recordEvent(tx, { type: 'task_blocked', text, agent: agent.name, incidentId: open.incident.id });
  raiseSeverity(tx, open, 'critical');
  tellPerson(tx, open, text);
  tellLead(tx, agent, text);
  if (agent.process !== 'running' || mayHearAt(tx, agent) > tx.now) return;
  const body = writeMoveOn(agent.task, tx.relay.lead);
  queueMessage(tx, agent, { type: 'notice', reason: 'its task is blocked' }, { body });
}

export function concludeRecovery(agent: Agent, outcome: 'recovered' | 'failed' | 'skipped', detail?: string): void {
  endGracePeriod(agent);
  const recovery = agent.recoveries.at(-1);
  if (recovery?.outcome === 'pending') Object.assign(recovery, { outcome, detail });
}
