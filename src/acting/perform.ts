import type { ActionRecord } from '../domain/history.ts';
import { errorMessage } from '../domain/text.ts';
import type { Job, JobResult } from '../policy/jobs/job.ts';
import type { JobContext } from './context.ts';
import { changeLifecycle } from './lifecycle.ts';
import { deliverMessage } from './message.ts';
import { deliverVerbatim } from './verbatim.ts';

/** Tries a job once. After a failure of any kind its stored phase says where the next try must begin. */
export async function perform(
  context: JobContext,
  job: Job,
  stored: ActionRecord,
  canType: boolean,
): Promise<JobResult> {
  const action = { ...stored, text: job.wholeText ?? stored.text };
  try {
    if ((job.kind === 'start' || job.kind === 'restart') && !job.phase) {
      const launch = { message: action.text, resumeSessionId: job.resumeSessionId };
      const loss = await context.client.whyNotLaunch?.(context.agent, launch);
      if (loss) return { outcome: 'failed', detail: `nothing was stopped or started: ${loss}` };
    }
    if (job.kind !== 'message') return await changeLifecycle(context, job, action);
    if (job.verbatim !== undefined) return await deliverVerbatim(context, job, job.verbatim, canType);
    return await deliverMessage(context, job, action, canType);
  } catch (error) {
    return { outcome: 'retry', detail: errorMessage(error) };
  }
}
