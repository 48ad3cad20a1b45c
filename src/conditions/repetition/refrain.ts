import type { Finding } from '../../domain/analysis.ts';
import { clip, oneLine } from '../../domain/text.ts';
import type { Thresholds } from '../../domain/thresholds.ts';
import { periodOf } from '../../record/steps/period.ts';
import { confidenceOf } from './report.ts';
import type { StepEvidence } from './stretch.ts';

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
  const fenced = text.split('```');
  if (fenced.length % 2 === 0) return undefined;
  const tail = (fenced.at(-1) ?? '').slice(-TAIL_LENGTH);
  // A screen wraps lines, so a line break ends a sentence only in a text that has no full stops.
  const stopped = tail.split(/[.!?…。](?:\s+|$)|\n\n/);
  // The last one may be cut short.
  const pieces = (stopped.length > MIN_REPEATS ? stopped : tail.split('\n')).slice(0, -1);
  if (pieces.length < MIN_REPEATS) return undefined;
  const sentences = pieces.map((piece) => piece.trim().replace(/\s{2,}|\n/g, ' ')).filter(Boolean);
  const cycle = periodOf(sentences, MAX_PERIOD, MIN_REPEATS);
  const sentence = cycle && sentences.slice(-cycle.length).find((one) => PROSE.test(one) && one.split(' ').length >= 3);
  return cycle && sentence ? { sentence: clip(oneLine(sentence), 160), count: cycle.laps } : undefined;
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

export function detectRefrain({ window, thresholds }: StepEvidence): Finding | undefined {
  return findingOf(window.refrain, thresholds);
}
