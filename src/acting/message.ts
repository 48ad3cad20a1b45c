import type { Assessment, TypingHazard } from '../domain/analysis.ts';
import type { ActionRecord } from '../domain/history.ts';
import { errorMessage } from '../domain/text.ts';
import { MESSAGE_LENGTH } from '../messages/envelope.ts';
import type { JobResult, MessageJob } from '../policy/jobs/job.ts';
import { isStale } from '../policy/jobs/outcomes.ts';
import { isRefusal, type JobContext, look } from './context.ts';

/** A CLI takes keys that come in a burst for a paste, in which Enter does not submit. */
const SETTLE_MS = 600;
/** One press may wipe only part of a long draft. */
const MAX_CLEARS = 12;
const MAX_ENTERS = 2;

const HAZARDS: Record<TypingHazard, string> = {
  dialog: 'a dialog is open',
  draft: "someone's text is in the input box",
  own_draft: 'an earlier message could not be cleared from the input box',
  person: 'a person is at the terminal',
  limit_wait: 'typing would cancel its wait for the limit',
  shell: 'the terminal is at a shell',
  gone: 'the agent is gone',
  unreadable: 'its screen could not be read',
};

interface Reading {
  assessment: Assessment;
  hazard: TypingHazard | undefined;
  /** Our message's reference is on the screen or in the log. */
  shown: boolean;
}

/** Gets one message to an agent. Nothing is typed without a fresh read, and nothing is typed twice. */
export async function deliverMessage(
  context: JobContext,
  job: MessageJob,
  action: ActionRecord,
  byKeys: boolean,
): Promise<JobResult> {
  let reading = await read(context, action);
  if (job.phase === 'typing' || job.phase === 'submitting') return submit(context, job, action, reading, false);
  if (job.phase === 'posting') {
    return reading.shown
      ? { outcome: 'delivered' }
      : { outcome: 'failed', detail: 'the relay did not say whether it took the message, so it was not sent again' };
  }
  if (job.phase === undefined && isStale(job, action, reading.assessment)) {
    return { outcome: 'stale', detail: 'the agent moved on first' };
  }
  if (byKeys && job.interruptId && job.phase === undefined && !reading.hazard) {
    await context.checkpoint('interrupting');
    await context.client.press(context.agent, 'escape');
    reading = await settle(context, action);
  }
  // The box was empty before our Escape, so a draft there now is the prompt that Escape put back.
  const isOurs = (): boolean => reading.hazard === 'own_draft' || (reading.hazard === 'draft' && justInterrupted);
  const justInterrupted = job.phase === 'interrupting' && job.attempts === 0;
  for (let clears = 0; byKeys && isOurs() && clears < MAX_CLEARS; clears++) {
    await context.client.press(context.agent, 'clear');
    reading = await settle(context, action, SETTLE_MS / 4);
  }
  if (reading.hazard)
    return { outcome: reading.hazard === 'unreadable' ? 'retry' : 'skipped', detail: HAZARDS[reading.hazard] };

  const text = action.text ?? '';
  await context.checkpoint(byKeys ? 'typing' : 'posting');
  try {
    await (byKeys ? context.client.type(context.agent, text) : context.client.message(context.agent, text));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { outcome: error.fault === 'unsupported' ? 'unsupported' : 'failed', detail: errorMessage(error) };
  }
  if (!byKeys) return { outcome: 'sent', detail: "through the relay's message route" };
  return submit(context, job, action, await settle(context, action), true);
}

/** Presses Enter on our text, if that is all that Enter would do. `justTyped`: the text is known to have gone in. */
async function submit(
  context: JobContext,
  job: MessageJob,
  action: ActionRecord,
  first: Reading,
  justTyped: boolean,
): Promise<JobResult> {
  let reading = first;
  // A CLI folds a long text into a chip, which reads as anyone's draft.
  const folded = justTyped && (action.text?.length ?? 0) > MESSAGE_LENGTH;
  for (let enters = 0; enters < MAX_ENTERS; enters++) {
    const inBox = reading.hazard === 'own_draft' || (folded && enters === 0 && reading.hazard === 'draft');
    if (!inBox) {
      if (job.phase === 'submitting') break;
      if (reading.hazard)
        return { outcome: 'failed', detail: `it was typed but not submitted, as ${HAZARDS[reading.hazard]}` };
      if (!justTyped && !reading.shown)
        return { outcome: 'failed', detail: 'it never showed on screen, and was not typed again' };
    }
    await context.checkpoint('submitting');
    await context.client.press(context.agent, 'enter');
    reading = await settle(context, action);
  }
  if (reading.hazard === 'own_draft') return { outcome: 'failed', detail: 'it stayed in the input box' };
  const arrived = action.ref !== undefined && action.ref in reading.assessment.receipts;
  return { outcome: arrived ? 'delivered' : 'sent', detail: 'typed at its terminal' };
}

async function settle(context: JobContext, action: ActionRecord, ms = SETTLE_MS): Promise<Reading> {
  await context.sleep(ms);
  return read(context, action);
}

async function read(context: JobContext, { ref }: ActionRecord): Promise<Reading> {
  const observation = await look(context);
  const assessment = context.assess(observation);
  const text = [...(observation.screen?.lines ?? []), ...(observation.logTail ?? [])].join('').replace(/\s/g, '');
  let hazard = assessment.hazard ?? (assessment.analysis.safeToType ? undefined : 'unreadable');
  if (observation.unread) hazard = 'unreadable';
  if (observation.process !== 'running') hazard = 'gone';
  return { assessment, hazard, shown: text.includes(`(ref${ref})`) };
}
