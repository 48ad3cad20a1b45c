import type { Finding } from '../../../domain/analysis.ts';
import { clip, oneLine } from '../../../domain/text.ts';
import type { Thresholds } from '../../../domain/thresholds.ts';
import { confidenceOf } from '../report.ts';
import type { Evidence } from '../stretch.ts';

const TAIL_LENGTH = 4000;
/** The most sentences that may go round together. */
const MAX_PERIOD = 6;
const MIN_REPEATS = 4;
const PROSE = /^\p{L}[^=;{}|]*$/u;

interface Refrain {
  sentence: string;
  count: number;
}

/** The sentence, or short run of sentences, that a text ends by repeating. Code and tables repeat for good reason. */
export function refrainOf(text: string): Refrain | undefined {
  const tail = text.slice(-TAIL_LENGTH);
  if (text.split('```').length % 2 === 0) return undefined;
  // A screen wraps lines, so a line break ends a sentence only in a text that has no full stops.
  const stopped = tail.split(/[.!?…。](?:\s+|$)|\n\n/);
  // The last one may be cut short.
  const pieces = (stopped.length > MIN_REPEATS ? stopped : tail.split('\n')).slice(0, -1);
  if (pieces.length < MIN_REPEATS) return undefined;
  const sentences = pieces.map(oneLine).filter(Boolean).reverse();
  for (let period = 1; period <= MAX_PERIOD; period++) {
    const broken = sentences.findIndex((sentence, index) => index >= period && sentence !== sentences[index - period]);
    const count = Math.floor((broken < 0 ? sentences.length : broken) / period);
    if (count < MIN_REPEATS) continue;
    const sentence = sentences.slice(0, period).find((one) => PROSE.test(one) && one.split(' ').length >= 3);
    if (sentence) return { sentence: clip(sentence, 160), count };
  }
  return undefined;
}

function findingOf(refrain: Refrain | undefined, { loopThreshold }: Thresholds): Finding | undefined {
  const needed = 2 * loopThreshold;
  if (!refrain || refrain.count < needed) return undefined;
  const { sentence, count } = refrain;
  return {
    condition: 'loop',
    confidence: confidenceOf(80, count - needed),
    reason: `Wrote the same sentence ${count} times in one reply`,
    evidence: [sentence],
    subject: sentence,
    count,
  };
}

/** For a reply that is still being written, and so is not yet a step. */
export function detectInText(text: string, thresholds: Thresholds): Finding | undefined {
  return findingOf(refrainOf(text), thresholds);
}

export function detectRefrain({ window, thresholds }: Evidence): Finding | undefined {
  return findingOf(window.refrain, thresholds);
}
