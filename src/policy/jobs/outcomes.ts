import { gapAfter } from '../../conditions/ladder.ts';
import { troubleIn } from '../../conditions/response.ts';
import type { Assessment } from '../../domain/analysis.ts';
import { SECOND } from '../../domain/duration.ts';
import type { ActionRecord } from '../../domain/history.ts';
import { endEpisode } from '../incidents/episodes.ts';
import { failRecovery } from '../ladder/recovery.ts';
import { announceRestart, concludeRecovery, queueHandoff } from '../ladder/restarts.ts';
import { beginRun, isBeingReplaced, isStopped, wasStoppedByPerson } from '../life.ts';
import { type Agent, newBudget } from '../state.ts';
import type { Transaction } from '../transaction.ts';
import { progressedSince } from '../trouble.ts';
import type { Job, JobResult, LifecycleJob, MessageJob } from './job.ts';
import { actionById, removeJob, settleAction } from './queue.ts';

const RETRY_GAPS = [2 * SECOND, 5 * SECOND, 15 * SECOND, 45 * SECOND];
/** A stop may already have happened, so a restart is tried for longer than a message. */
const MAX_ATTEMPTS = { message: 4, restart: 10, start: 4, stop: 4 };
/** Time for a new process to draw its prompt. */
const START_UP = 2 * SECOND;

/** Whether what the message was for has passed since it was queued. */
export function isStale(job: MessageJob, action: ActionRecord, fresh: Assessment): boolean {
  if (fresh.hold && action.by === 'tracker') return true;
  if (job.about === undefined) return false;
  const trouble = troubleIn(fresh);
  if (trouble === undefined && (fresh.work === 'finished' || fresh.analysis.condition === 'paused')) return true;
  // An idle agent's next hook is usually someone else's prompt.
  if (job.about === 'idle' && fresh.busy) return true;
  // Only the beat that ends a silence can carry its reminder.
  if (job.about === 'silent') return false;
  return progressedSince(fresh, action.at) && (trouble !== job.about || trouble === 'idle');
}

/** A poll has seen the new process. By the job's next try that could be gone, and would be started a second time. */
export function wasSeenStarted(agent: Agent, job: Job): boolean {
  if (job.kind === 'message' || job.kind === 'stop' || job.phase === undefined) return false;
  return job.runId !== undefined && agent.runId !== job.runId;
}

/** Takes in how a job ended. */
export function finishJob(tx: Transaction, agent: Agent, job: Job, result: JobResult): void {
  if (result.outcome === 'retry' && ++job.attempts < MAX_ATTEMPTS[job.kind]) {
    job.notBefore = tx.now + gapAfter(RETRY_GAPS, job.attempts - 1);
    return;
  }
  const { outcome, detail } = result;
  const skipped = outcome === 'stale' || outcome === 'unsupported';
  removeJob(tx, agent, job, skipped ? 'skipped' : outcome === 'retry' ? 'failed' : outcome, detail);
  if (job.kind === 'message') finishMessage(tx, agent, job, result);
  else finishLifecycle(tx, agent, job, result);
}

/** Drops the jobs whose action `which` picks, unless they are under way, and gives back what they cost. */
export function callOff(tx: Transaction, agent: Agent, why: string, which: (action: ActionRecord) => boolean): void {
  for (const job of agent.jobs) {
    const action = actionById(agent, job.actionId);
    if (!job.phase && action && which(action)) finishJob(tx, agent, job, { outcome: 'stale', detail: why });
  }
}

function finishMessage(tx: Transaction, { episode }: Agent, job: MessageJob, { outcome }: JobResult): void {
  const nudge = episode?.nudges.find(({ actionId }) => actionId === job.actionId);
  if (!episode || !nudge) return;
  if (outcome === 'stale') episode.nudges = episode.nudges.filter((other) => other !== nudge);
  else if (outcome === 'sent' || outcome === 'delivered') Object.assign(nudge, { fate: 'sent', sentAt: tx.now });
  else {
    nudge.fate = outcome === 'unsupported' ? 'impossible' : 'lost';
    // A reminder that cannot be sent becomes an escalation, and that should not wait for a poll.
    tx.fleet.wakeAt = tx.now;
  }
}

function finishLifecycle(tx: Transaction, agent: Agent, job: LifecycleJob, result: JobResult): void {
  const action = actionById(agent, job.actionId);
  tx.fleet.wakeAt = Math.min(tx.fleet.wakeAt, tx.now + START_UP);
  if (result.outcome !== 'done') {
    if (job.kind !== 'restart') return;
    if (job.phase === 'stopping' && result.outcome === 'failed' && agent.process === 'running')
      agent.life = { stage: 'watched' };
    if (result.outcome === 'stale') refundRestart(tx, agent, action, result.detail);
    else failRecovery(tx, agent, result.detail ?? 'the relay refused', job.phase === 'starting' ? 'exited' : undefined);
    return;
  }
  if (job.kind === 'stop') {
    agent.life = { stage: 'stopped', at: tx.now };
    concludeRecovery(agent, 'skipped', 'it was stopped on purpose');
    endEpisode(tx, agent, 'stopped');
    return;
  }
  // The relay's reply can be so late that a person has already stopped the new process.
  if (wasSeenStarted(agent, job) && wasStoppedByPerson(agent)) return;
  const expectsWork = agent.task !== undefined && agent.assessment.work === 'unfinished';
  const seen = !isBeingReplaced(agent) && !isStopped(agent);
  agent.life = { stage: 'starting', since: tx.now, expectsWork, seen };
  agent.generation++;
  beginRun(agent);
  // A person who starts it on a blocked task has chosen to try again.
  if (agent.budget.blocked && action?.by !== 'tracker') agent.budget = newBudget(agent.task);
  if (job.kind === 'restart' && action) announceRestart(tx, agent, action.by);
  if (agent.episode) agent.episode.troubleAt = tx.now;
  if (result.handoffPending) queueHandoff(tx, agent, { ...action, wholeText: job.wholeText }, tx.now + START_UP);
}

function refundRestart(
  { fleet }: Transaction,
  agent: Agent,
  action: ActionRecord | undefined,
  why: string | undefined,
): void {
  concludeRecovery(agent, 'skipped', why);
  agent.health.recoveryAttempts--;
  if (action?.by !== 'tracker') return;
  agent.budget.restarts = Math.max(0, agent.budget.restarts - 1);
  const spent = fleet.restartTimes.indexOf(action.at);
  fleet.restartTimes = fleet.restartTimes.filter((_, index) => index !== spent);
}

/** Queued, delivered and answered are separate facts. The last two are learnt from the agent's own output. */
export function noteReceipts(tx: Transaction, agent: Agent): void {
  for (const action of agent.actions) {
    const receipt = action.ref === undefined ? undefined : agent.assessment.receipts[action.ref];
    const awaited = action.outcome === 'sent' || (action.outcome === 'delivered' && receipt === 'answered');
    if (receipt && awaited) settleAction(tx, action, receipt);
  }
}

/** Marks the step that a job is about to take. */
export function beginPhase(agent: Agent, job: Job, phase: Job['phase']): void {
  Object.assign(job, { phase });
  if ((job.kind === 'restart' || job.kind === 'start') && !isStopped(agent)) agent.life = { stage: 'replacing' };
}
