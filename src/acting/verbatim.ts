import { type JobResult, MAY_HAVE_GONE, type MessageJob } from '../policy/jobs/job.ts';
import { familyOf } from '../relays/broker/launch.ts';
import { isRefusal, type JobContext } from './context.ts';
import { CHIP, clearDraft, HAZARDS, MAX_ENTERS, type Reading, read, settle, squash } from './screen.ts';

/** After `\` Enter breaks the line, and after `@src` or `$skill` it picks from a list. A space ends either. */
const SWALLOWS_ENTER = /(?:\\|(?:^|\s)[@$]\S*)$/;

/**
 * Gets a person's own words to an agent. They carry no reference, so they are known by the box: it was empty, then
 * showed them, and after Enter was empty again.
 */
export async function deliverVerbatim(
  context: JobContext,
  job: MessageJob,
  text: string,
  byKeys: boolean,
): Promise<JobResult> {
  if (job.phase === 'posting') {
    return MAY_HAVE_GONE;
  }
  let reading = await read(context);
  if (job.phase) return takeUp(context, job, text, reading);
  if (byKeys) reading = await clearDraft(context, reading, ['own_draft']);
  if (reading.hazard) {
    return { outcome: reading.hazard === 'unreadable' ? 'retry' : 'skipped', detail: HAZARDS[reading.hazard] };
  }
  const isCli = familyOf(reading.cli ?? '') !== undefined;
  if (byKeys && !isCli && text.includes('\n')) {
    return { outcome: 'skipped', detail: 'this program would take each line for a message of its own' };
  }
  await context.checkpoint(byKeys ? 'typing' : 'posting');
  try {
    if (byKeys) await context.client.type(context.agent, isCli && SWALLOWS_ENTER.test(text) ? `${text} ` : text);
    else await context.client.message(context.agent, text);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { outcome: error.fault === 'unsupported' ? 'unsupported' : 'failed', detail: error.message };
  }
  if (!byKeys) return { outcome: 'sent', detail: "through the relay's message route" };
  reading = await settle(context);
  if (reading.hazard && !isInBox(reading, text)) {
    return { outcome: 'failed', detail: `it was typed but not submitted, as ${HAZARDS[reading.hazard]}` };
  }
  return submit(context, text, reading);
}

/** After a try that was cut short. Time has passed, so a chip in the box may be anyone's. */
async function takeUp(context: JobContext, job: MessageJob, text: string, reading: Reading): Promise<JobResult> {
  if (reading.hazard === 'draft' && reading.draft !== undefined && squash(reading.draft) === squash(text)) {
    return submit(context, text, reading);
  }
  if (job.phase === 'submitting' && !reading.hazard) return { outcome: 'sent', detail: 'typed at its terminal' };
  return { outcome: 'failed', detail: 'the tracker was cut off while typing it, and did not type it again' };
}

function isInBox({ hazard, draft }: Reading, text: string): boolean {
  if (hazard !== 'draft' || !draft) return false;
  // A long text scrolls in its box, which leaves its end in view.
  return CHIP.test(draft) || squash(text).endsWith(squash(draft));
}

async function submit(context: JobContext, text: string, first: Reading): Promise<JobResult> {
  let reading = first;
  for (let enters = 0; enters < MAX_ENTERS; enters++) {
    await context.checkpoint('submitting');
    await context.client.press(context.agent, 'enter');
    reading = await settle(context);
    if (isInBox(reading, text)) continue;
    const seenToGo = isInBox(first, text) && reading.hazard !== 'unreadable' && reading.hazard !== 'gone';
    return { outcome: seenToGo ? 'delivered' : 'sent', detail: 'typed at its terminal' };
  }
  return { outcome: 'failed', detail: 'it stayed in the input box' };
}
