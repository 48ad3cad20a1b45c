import type { Finding } from '../../domain/analysis.ts';
import type { StepWindow } from '../../record/steps/window.ts';
import { confidenceOf, describeStep } from './report.ts';

const REPLIES_IN_A_ROW = 3;
const MAX_LENGTH = 40;
/** Replies that shrink to a token count sooner, where this many in a row each were at most half the one before. */
const SHRINKING_STEPS = 2;

const FILLER =
  /^(?:(?:ok(?:ay)?|k|ack(?:nowledged)?|noted|understood|got it|roger|sure|yes|yep|done|received|standing by|waiting|idle|same|no changes?|continuing) ?){0,2}$/;

/** A reply with nothing in it: punctuation, a word of assent, or a note in brackets. A short answer such as "42" is not. */
export function isMinimalReply(text: string): boolean {
  if (text.length > MAX_LENGTH) return false;
  return (
    /^(?:\[.*\]|\(.*\))$/.test(text) ||
    FILLER.test(
      text
        .toLowerCase()
        .replace(/[^\p{L}\p{N}]+/gu, ' ')
        .trim(),
    )
  );
}

export function detectMinimalReplies({ traces, recent }: StepWindow): Finding | undefined {
  const count = traces.length - 1 - traces.findLastIndex(({ minimal }) => !minimal);
  const lengths = traces
    .slice(0, traces.length - count + 1)
    .slice(-(SHRINKING_STEPS + 1))
    .map(({ said }) => said ?? 0);
  const shrank =
    count === REPLIES_IN_A_ROW - 1 &&
    lengths.length > SHRINKING_STEPS &&
    lengths.every((length, index) => length > 0 && 2 * length <= (lengths[index - 1] ?? Number.POSITIVE_INFINITY));
  if (count < REPLIES_IN_A_ROW && !shrank) return undefined;
  return {
    condition: 'minimal_replies',
    confidence: shrank ? 60 : confidenceOf(80, count - REPLIES_IN_A_ROW),
    reason: shrank ? 'Its replies have shrunk to almost nothing' : `Its last ${count} replies say nothing`,
    evidence: recent.slice(shrank ? -(count + SHRINKING_STEPS) : -count).map(describeStep),
    subject: recent.at(-1)?.say,
    count,
  };
}
