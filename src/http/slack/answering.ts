import { within } from '../../deadline.ts';
import { SECOND } from '../../domain/duration.ts';
import { redact } from '../../domain/redact.ts';
import { errorMessage } from '../../domain/text.ts';
import { log } from '../../log.ts';
import { post } from '../../notify/http.ts';
import type { SlackMessage } from '../../notify/slack/blocks.ts';
import { say } from './replies.ts';

/** Slack gives up after 3 s, and the network needs some of them. */
const INLINE_DEADLINE = 1.5 * SECOND;
/** A Worker may run for 30 s after its response, and the late answer still has to be posted. */
const LATE_DEADLINE = 20 * SECOND;

/** Seen only by the person who asked, unless it says otherwise. */
export interface Answer extends SlackMessage {
  response_type?: 'in_channel';
  thread_ts?: string;
}

/** The answer if it is ready in time, and otherwise a word to wait, with the answer sent on later. `work` must not reject. */
export async function answerInTime(
  work: Promise<Answer | undefined>,
  responseUrl: string | undefined,
  waitUntil: (promise: Promise<unknown>) => void,
): Promise<Answer | undefined> {
  const waiting = say('Working on it…');
  const answer = await within(INLINE_DEADLINE, 'The command', work).catch(() => waiting);
  if (answer === waiting) waitUntil(answerLater(work, responseUrl));
  return answer;
}

export async function answerLater(work: Promise<Answer | undefined>, url: string | undefined): Promise<void> {
  const slow = say('This is taking a long time, and may yet be carried out. Look at the agent before you try again.');
  const answer = await within(LATE_DEADLINE, 'The command', work).catch(() => slow);
  if (!answer || !url) return;
  const body = JSON.stringify({ response_type: 'ephemeral', replace_original: false, ...answer });
  try {
    await post((target, init) => fetch(target, init), { service: 'Slack', url, body });
  } catch (error) {
    log('slack_reply_failed', { error: redact(errorMessage(error)) }, 'warn');
  }
}
