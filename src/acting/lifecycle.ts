import { troubleIn } from '../conditions/response.ts';
import type { ActionRecord } from '../domain/history.ts';
import type { Observation } from '../domain/observation.ts';
import { FOUND_RUNNING, type JobResult, type LifecycleJob } from '../policy/jobs/job.ts';
import { HOLD_REASONS } from '../policy/life.ts';
import { progressedSince } from '../policy/trouble.ts';
import type { Launch } from '../relays/client.ts';
import { isRefusal, type JobContext, look } from './context.ts';

/** How often an unanswered restart is checked on before it is given up. */
const MAX_CHECKS = 4;

/** Starts, stops or restarts an agent. Taken up again at any phase, it leaves the agent neither dead nor doubled. */
export async function changeLifecycle(
  context: JobContext,
  job: LifecycleJob,
  action: ActionRecord,
): Promise<JobResult> {
  // Outside the `try`: a read that fails refuses nothing, and is tried again.
  const seen = job.kind !== 'stop' || job.phase ? await look(context) : undefined;
  try {
    if (seen && job.kind !== 'stop') return await launch(context, job, action, seen);
    if (seen && isAnotherRun(job, seen)) return { outcome: 'skipped', detail: 'it has been started again since' };
    await context.checkpoint('stopping');
    await context.client.stop(context.agent);
    return { outcome: 'done' };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    // A name can take a moment to come free after a stop.
    const mayPass = job.kind === 'restart' && job.phase === 'starting' && job.attempts === 0;
    return { outcome: mayPass ? 'retry' : 'failed', detail: error.message };
  }
}

function isAnotherRun(job: LifecycleJob, { process, runId }: Observation): boolean {
  return process === 'running' && runId !== undefined && job.runId !== undefined && runId !== job.runId;
}

async function launch(
  context: JobContext,
  job: LifecycleJob,
  action: ActionRecord,
  seen: Observation,
): Promise<JobResult> {
  const { client, agent } = context;
  const running = seen.process === 'running';
  const how: Launch = { message: action.text, resumeSessionId: job.resumeSessionId };
  const started = ({ messageCarried }: { messageCarried: boolean }): JobResult => ({
    outcome: 'done',
    handoffPending: !messageCarried,
  });

  if (job.phase === undefined) {
    const reason = job.kind === 'restart' ? reasonToLeaveAlone(context, job, action, seen) : undefined;
    if (reason) return { outcome: 'stale', detail: reason };
    if (job.kind === 'restart' && client.restart) {
      await context.checkpoint('restarting');
      return started(await client.restart(agent, how));
    }
  } else if (isAnotherRun(job, seen) || (running && job.phase === 'starting')) {
    // Only a CLI that can resume has had its handoff as an argument.
    const handoffPending = seen.can?.type === true && !seen.can.resume;
    return { ...FOUND_RUNNING, handoffPending };
  } else if (job.phase === 'restarting' && running) {
    if (seen.runId === undefined) return { outcome: 'done', detail: 'the relay did not confirm it' };
    return {
      outcome: job.attempts < MAX_CHECKS ? 'retry' : 'failed',
      detail: 'the relay never answered, and the old process is still there',
    };
  } else if (job.phase === 'restarting' && job.attempts < MAX_CHECKS / 2) {
    return { outcome: 'retry', detail: 'the relay may still be starting it' };
  }

  if (job.kind === 'restart' && (job.phase === undefined || job.phase === 'stopping')) {
    await context.checkpoint('stopping');
    await client.stop(agent);
  }
  await context.checkpoint('starting');
  return started(await client.start(agent, how));
}

/** The last look before a process is ended. A person's own request stands whatever it shows. */
function reasonToLeaveAlone(
  context: JobContext,
  job: LifecycleJob,
  action: ActionRecord,
  seen: Observation,
): string | undefined {
  if (isAnotherRun(job, seen)) return 'it had already been restarted';
  if (action.by !== 'tracker') return undefined;
  const fresh = context.assess(seen);
  if (fresh.hold) return HOLD_REASONS[fresh.hold.by];
  if (seen.process !== 'running') return undefined;
  if (fresh.hazard === 'person' || fresh.hazard === 'draft') return 'a person is at its terminal';
  if (fresh.analysis.status === 'blocked') return 'it is now waiting for a person';
  const trouble = troubleIn(fresh);
  const movedOn = trouble === undefined || (trouble === 'idle' && progressedSince(fresh, action.at));
  return movedOn ? 'it moved on first' : undefined;
}
