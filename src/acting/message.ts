import { cliWith } from '../clis/index.ts';
import type { ActionRecord } from '../domain/history.ts';
import { errorMessage, oneLine } from '../domain/text.ts';
import { MESSAGE_LENGTH } from '../messages/envelope.ts';
import { type JobResult, MAY_HAVE_GONE, type MessageJob } from '../policy/jobs/job.ts';
import { isStale } from '../policy/jobs/outcomes.ts';
import { familyOf } from '../relays/broker/launch.ts';
import { MAX_TYPED_CHARS } from '../relays/monitoring/protocol.ts';
import { isRefusal, type JobContext } from './context.ts';
import { CHIP, clearDraft, HAZARDS, MAX_ENTERS, type Reading, read, settle } from './screen.ts';

/** Gets one message to an agent. Nothing is typed without a fresh read, and nothing is typed twice. */
export async function deliverMessage(
  context: JobContext,
  job: MessageJob,
  action: ActionRecord,
  byKeys: boolean,
): Promise<JobResult> {
  let reading = await read(context);
  if (job.phase === 'typing' || job.phase === 'submitting') return submit(context, job, action, reading, false);
  if (job.phase === 'posting') {
    return reading.shows(`(ref ${action.ref})`) ? { outcome: 'delivered' } : MAY_HAVE_GONE;
  }
  if (job.phase === undefined && isStale(job, action, reading.assessment)) {
    return { outcome: 'stale', detail: 'the agent moved on first' };
  }
  // A teammate's message gives way to a person who has stopped the agent since it was queued.
  if (job.phase === undefined && action.type === 'message' && reading.assessment.hold) {
    return { outcome: 'skipped', detail: 'a person stopped it' };
  }
  if (byKeys && job.interruptId && job.phase === undefined && !reading.hazard) {
    await context.checkpoint('interrupting');
    reading = await interrupt(context, reading);
  }
  // The box was empty before our Escape, so a draft there now is the prompt that Escape put back.
  const justInterrupted = job.phase === 'interrupting' && job.attempts === 0;
  if (byKeys) reading = await clearDraft(context, reading, justInterrupted ? ['own_draft', 'draft'] : ['own_draft']);
  if (reading.hazard)
    return { outcome: reading.hazard === 'unreadable' ? 'retry' : 'skipped', detail: HAZARDS[reading.hazard] };

  const text = byKeys ? await fitToType(context, action.text ?? '', reading) : (action.text ?? '');
  await context.checkpoint(byKeys ? 'typing' : 'posting');
  try {
    await (byKeys ? context.client.type(context.agent, text) : context.client.message(context.agent, text));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { outcome: error.fault === 'unsupported' ? 'unsupported' : 'failed', detail: errorMessage(error) };
  }
  if (!byKeys) return { outcome: 'sent', detail: "through the relay's message route" };
  return submit(context, job, action, await settle(context), true);
}

async function interrupt(context: JobContext, before: Reading): Promise<Reading> {
  const { insertMode: mode, escapeAgain, escapeTwice } = cliWith('screen', familyOf(before.cli ?? ''))?.screen ?? {};
  await context.client.press(context.agent, 'escape');
  if (escapeTwice !== undefined && before.shows(escapeTwice)) {
    await context.sleep(DOUBLE_PRESS_MS);
    await context.client.press(context.agent, 'escape');
  }
  const after = await settle(context);
  const onlyLeftMode = mode !== undefined && before.shows(mode) && !after.shows(mode) && after.assessment.busy;
  const asksAgain = escapeAgain !== undefined && after.shows(escapeAgain);
  if (!(onlyLeftMode || asksAgain) || after.hazard) return after;
  await context.client.press(context.agent, 'escape');
  return settle(context);
}

/** A handoff may be long, and have line breaks, each of which is an Enter to a program that takes no paste. */
async function fitToType({ client, agent }: JobContext, text: string, { cli = '' }: Reading): Promise<string> {
  const line = text.length > MAX_TYPED_CHARS ? await client.fileText?.(agent, text) : undefined;
  return line ?? (familyOf(cli) ? text : oneLine(text));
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
  const folded = justTyped && ((action.text?.length ?? 0) > MESSAGE_LENGTH || CHIP.test(first.draft ?? ''));
  for (let enters = 0; enters < MAX_ENTERS; enters++) {
    const inBox = reading.hazard === 'own_draft' || (folded && enters === 0 && reading.hazard === 'draft');
    if (!inBox) {
      if (job.phase === 'submitting') break;
      if (reading.hazard)
        return { outcome: 'failed', detail: `it was typed but not submitted, as ${HAZARDS[reading.hazard]}` };
      if (!justTyped && !reading.shows(`(ref ${action.ref})`))
        return { outcome: 'failed', detail: 'it never showed on screen, and was not typed again' };
    }
    await context.checkpoint('submitting');
    try {
      await context.client.press(context.agent, 'enter');
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return { outcome: 'failed', detail: error.message };
    }
    reading = await settle(context);
  }
  if (reading.hazard === 'own_draft') return { outcome: 'failed', detail: 'it stayed in the input box' };
  const arrived = action.ref !== undefined && action.ref in reading.assessment.receipts;
  return { outcome: arrived ? 'delivered' : 'sent', detail: 'typed at its terminal' };
}
/** Copilot CLI forgets a first Escape after half a second. */
const DOUBLE_PRESS_MS = 80;
