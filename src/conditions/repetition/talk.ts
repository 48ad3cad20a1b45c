import type { Finding } from '../../domain/analysis.ts';
import { confidenceOf, describeStep } from './report.ts';
import type { StepEvidence } from './stretch.ts';

/** Talk is looser than commands: a reply this much new is a new reply. */
const NEW_REPLY_PERCENT = 50;

/** Reply after reply that says the same and does nothing. A conversation that moves on is left alone. */
export function detectTalk({ window, thresholds }: StepEvidence): Finding | undefined {
  const { traces, recent } = window;
  const lastNew = traces.findLastIndex(({ said, newAct }) => !said || newAct >= NEW_REPLY_PERCENT);
  const repeats = traces.length - 1 - lastNew;
  if (repeats < thresholds.loopThreshold) return undefined;
  const count = repeats + (traces[lastNew]?.said ? 1 : 0);
  return {
    condition: 'loop',
    confidence: confidenceOf(65, repeats - thresholds.loopThreshold),
    reason: `Said much the same ${count} times without doing anything`,
    evidence: [...new Set(recent.slice(-count).map(describeStep))],
    subject: recent.at(-1)?.say,
    count,
  };
}
