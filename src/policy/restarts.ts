import { agentConfigFor } from '../config/thresholds.ts';
import { CONFIDENT, type Condition, STATUS_OF } from '../domain/analysis.ts';
import { HOUR } from '../domain/duration.ts';
import type { ActionRecord } from '../domain/history.ts';
import type { IncidentCondition } from '../domain/incident.ts';
import type { Step } from '../domain/observation.ts';
import { redact } from '../domain/redact.ts';
import { plural } from '../domain/text.ts';
import { HANDOFF_LENGTH } from '../messages/envelope.ts';
import { HANDOFF_STEPS, writeHandoff } from '../messages/handoff.ts';
import { writeMoveOn } from '../messages/reminder.ts';
import { caseById, noteTried, raiseSeverity, saveIncident, tellPerson } from './incidents.ts';
import { tellLead } from './lead.ts';
import { adviceFor } from './lessons.ts';
import { addAction, type Intent, mayHearAt, queueMessage, withdrawJobs, writeMessage } from './queue.ts';
import type { Census } from './shared-cause.ts';
import type { Agent, Case } from './state.ts';
import { progressedSince, troubleOf } from './trouble.ts';
import { recordEvent, type Turn, thresholdsOf } from './turn.ts';

const KEPT_RECOVERIES = 5;

export type Strategy = 'resume' | 'fresh';

/** Why the tracker may not restart this agent by itself, if it may not. */
export function restartObstacle(turn: Turn, agent: Agent, trouble: Condition, census: Census): string | undefined {
  const { mode, autoRestart } = thresholdsOf(turn, agent);
  const { analysis, work, hazard } = agent.assessment;
  const nudges = agent.episode?.nudges ?? [];
  if (!autoRestart) return 'autoRestart is off';
  if (mode === 'observe') return 'observe mode';
  if (!agent.can.start) return 'there is no way to start it again';
  if (agent.task === undefined) return 'its task is not known';
  if (STATUS_OF[trouble] === 'blocked') return 'it is blocked, which a restart cannot help';
  if (trouble === 'exited' && wasLockedOut(agent)) return 'it was signed out or out of credit when it ended';
  if (work === 'finished' && trouble !== 'minimal_replies') return 'its work is finished';
  if (hazard === 'person' || hazard === 'draft') return 'a person is at its terminal';
  if (agent.opinion?.inForce) return 'only the model thinks it is stuck';
  if (analysis.confidence < CONFIDENT) return 'the evidence is too weak';
  if (census.mostFailing) return 'most of the relay is failing at once';
  // For a hung or silent agent, not taking a message is the very symptom.
  const unreached = nudges.length > 0 && nudges.every(({ fate }) => fate === 'lost' || fate === 'queued');
  if (unreached && trouble === 'idle') return 'no reminder has reached it';
  const lastHour = turn.fleet.restartTimes.filter((at) => at > turn.now - HOUR);
  if (lastHour.length >= turn.config.restartsPerHour) return "the relay's restarts for this hour are used up";
  return undefined;
}

/** Such an exit is no crash, and each new process would try the bad credentials again. */
function wasLockedOut({ episode, assessment }: Agent): boolean {
  const { condition, at = 0 } = episode?.hindrance ?? {};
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
function wholeTask(turn: Turn, { name, task }: Agent): string | undefined {
  if (!task?.endsWith('…')) return task;
  const { task: configured, spawn } = agentConfigFor(turn.relay, name);
  const start = task.slice(0, -1);
  return [configured, spawn?.task].find((whole) => whole !== undefined && redact(whole).startsWith(start)) ?? task;
}

function stepsOnTask(turn: Turn, { name, ledger: { before }, generation }: Agent): Step[] {
  // A restart that was called off left the same process, whose steps are still known.
  const earlier = before && before.generation < generation ? before.steps : [];
  return [...earlier, ...turn.situation(name).steps].slice(-HANDOFF_STEPS);
}

/** `request` is a person's reason for the restart. */
export function handoffFor(turn: Turn, agent: Agent, strategy: Strategy, request?: string): string {
  const { analysis, particulars } = agent.assessment;
  return writeHandoff({
    strategy,
    attempt: agent.ledger.restarts + 2,
    condition: analysis.condition,
    fault: troubleOf(agent) && analysis.reason,
    request,
    particulars,
    situation: { ...turn.situation(agent.name), task: wholeTask(turn, agent), steps: stepsOnTask(turn, agent) },
    advice: adviceFor(turn, agent, analysis.condition),
  });
}

/** The handoff and the last output are stored with the job, so they are safe before anything is stopped. */
export function queueRestart(turn: Turn, agent: Agent, strategy: Strategy, intent: Omit<Intent, 'type'>): ActionRecord {
  const handoff = handoffFor(turn, agent, strategy, intent.by && intent.reason);
  agent.ledger.before = { generation: agent.generation, steps: stepsOnTask(turn, agent) };
  withdrawJobs(turn, agent, 'the agent was restarted first', (job) => job.kind === 'message');
  const action = addAction(turn, agent, { ...intent, type: 'restart' }, 'queued');
  writeMessage(agent, action, handoff, HANDOFF_LENGTH);
  agent.jobs.push({
    kind: 'restart',
    actionId: action.id,
    runId: agent.runId,
    resumeSessionId: strategy === 'resume' ? agent.sessionId : undefined,
    notBefore: turn.now,
    attempts: 0,
  });
  const trigger: IncidentCondition = intent.by ? 'manual' : agent.assessment.analysis.condition;
  const attempt = agent.ledger.restarts + 1;
  concludeRecovery(agent, 'failed', 'it had to be restarted again');
  agent.recoveries = [
    ...agent.recoveries,
    { id: action.id, at: turn.now, by: action.by, trigger, strategy, attempt, handoff, outcome: 'pending' as const },
  ].slice(-KEPT_RECOVERIES);
  agent.health.recoveryAttempts++;

  const open = caseById(turn, agent.episode?.incidentId);
  if (open && agent.episode) {
    agent.episode.lastStep = 'restart';
    if (open.incident.agent !== null) open.handoff = handoff;
    const how = strategy === 'resume' ? 'resuming its conversation' : 'afresh with a handoff';
    noteTried(turn, open, 'restart', `Restarted ${agent.name} ${how}${intent.by ? `, asked by ${intent.by}` : ''}`);
    saveIncident(turn, open, true);
  } else {
    const lastOutput = turn.situation(agent.name).logLines.join('\n');
    recordEvent(turn, { type: 'last_output', text: lastOutput, agent: agent.name, by: action.by });
  }
  return action;
}

export function restartByPolicy(turn: Turn, agent: Agent, preferred: Strategy): void {
  const { ledger } = agent;
  queueRestart(turn, agent, strategyFor(agent, preferred), { reason: agent.assessment.analysis.reason });
  ledger.restarts++;
  ledger.lastRestartAt = turn.now;
  turn.fleet.restartTimes = [...turn.fleet.restartTimes.filter((at) => at > turn.now - HOUR), turn.now];
}

/** Tells a person of a restart that has been carried out. */
export function announceRestart(turn: Turn, agent: Agent, by: string): void {
  const open = caseById(turn, agent.episode?.incidentId);
  if (!open || !turn.config.notices.restarts) return;
  if (by === 'tracker') {
    const { restartMaxAttempts } = thresholdsOf(turn, agent);
    tellPerson(turn, open, `Restarted ${agent.name} (restart ${agent.ledger.restarts} of ${restartMaxAttempts}).`);
  } else if (open.alertedAt !== undefined) {
    tellPerson(turn, open, `${by} restarted ${agent.name}.`);
  }
}

/** The task's restarts are spent: it goes back to the lead and a person. */
export function blockTask(turn: Turn, agent: Agent, open: Case): void {
  agent.ledger.blocked = true;
  const text = `${agent.name}'s task is blocked after ${plural(agent.ledger.restarts, 'restart')}: reassign it.`;
  recordEvent(turn, { type: 'task_blocked', text, agent: agent.name, incidentId: open.incident.id });
  raiseSeverity(turn, open, 'critical');
  tellPerson(turn, open, text);
  tellLead(turn, agent, text);
  if (agent.process !== 'running' || mayHearAt(turn, agent) > turn.now) return;
  const body = writeMoveOn(agent.task, turn.relay.lead);
  queueMessage(turn, agent, { type: 'notice', reason: 'its task is blocked' }, { body });
}

export function concludeRecovery(agent: Agent, outcome: 'recovered' | 'failed' | 'skipped', detail?: string): void {
  agent.probation = undefined;
  const recovery = agent.recoveries.at(-1);
  if (recovery?.outcome === 'pending') Object.assign(recovery, { outcome, detail });
}
