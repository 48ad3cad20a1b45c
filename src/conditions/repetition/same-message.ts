import type { Finding } from '../../domain/analysis.ts';
import { elapsed } from '../../domain/clock.ts';
import { maskVolatile } from '../../domain/mask.ts';
import { MESSAGE_MARK, type RelayMessage } from '../../domain/observation.ts';
import { clip, oneLine } from '../../domain/text.ts';
import { overlap, phrasesOf } from '../../record/steps/phrases.ts';
import { confidenceOf } from './report.ts';
import type { DetectionContext } from './stretch.ts';

const MAX_COMPARED = 2000;

function sameness(text: string, similarity: number): (other: RelayMessage) => boolean {
  const read = (source: string): string => maskVolatile(source.slice(0, MAX_COMPARED));
  const figuresOf = (source: string): string => source.replace(/\D+/g, ' ');
  const masked = read(text);
  const phrases = phrasesOf(masked);
  return (other) => {
    const candidate = read(other.text);
    if (candidate === masked) return true;
    // A report whose numbers have moved is news, however much of its wording is the same.
    return figuresOf(candidate) === figuresOf(masked) && overlap(phrasesOf(candidate), phrases) >= similarity;
  };
}

/** The agent keeps sending one recipient the same message, and not in answer to anything new. */
export function detectInMessages(
  agent: string,
  messages: RelayMessage[],
  { clock, thresholds }: DetectionContext,
): Finding | undefined {
  const last = messages.findLast(({ from }) => from === agent);
  if (!last || elapsed(clock, last.at) > thresholds.idleThreshold) return undefined;
  const isSame = sameness(last.text, thresholds.loopSimilarity);
  const heard = new Set<string>();
  let count = 0;
  for (const message of messages) {
    if (message.from === agent) {
      if (message.to === last.to) count = isSame(message) ? count + 1 : 0;
    } else if (!message.text.startsWith(MESSAGE_MARK)) {
      // "Done" after each of three different requests is three answers.
      const text = maskVolatile(message.text.slice(0, MAX_COMPARED));
      if (!heard.has(text)) count = 0;
      heard.add(text);
    }
  }
  if (count < thresholds.loopThreshold) return undefined;
  const subject = clip(oneLine(last.text.slice(0, MAX_COMPARED)), 160);
  return {
    condition: 'loop',
    confidence: confidenceOf(65, count - thresholds.loopThreshold),
    reason: `Sent ${clip(last.to, 60)} the same message ${count} times`,
    evidence: [subject],
    subject,
    count,
  };
}
