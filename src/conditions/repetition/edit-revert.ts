import type { Finding } from '../../domain/analysis.ts';
import { confidenceOf, loopFinding } from './report.ts';
import type { StepEvidence } from './stretch.ts';

/** Two changes to one file, made in turn. Each can be made again only because the other undid it. */
export function detectEditAndRevert(evidence: StepEvidence): Finding | undefined {
  const { stretch, thresholds, window } = evidence;
  const edits = stretch
    .map(({ trace }) => trace)
    .filter(({ changes, error }) => changes && error === undefined)
    // A small screen may show one change twice running, having missed its undoing.
    .filter(({ act }, index, all) => act !== all[index + 1]?.act)
    .reverse();
  const [last, other] = edits;
  if (!last || !other || last.act === other.act || last.changes !== other.changes) return undefined;
  if (!stretch.slice(-thresholds.loopThreshold).some(({ trace }) => trace === last)) return undefined;
  const broken = edits.findIndex(({ act }, index) => act !== (index % 2 === 0 ? last : other).act);
  const turns = broken < 0 ? edits.length : broken;
  // Making a fix, taking it out to see the test fail, and putting it back is three turns.
  const needed = Math.max(4, 2 * (thresholds.loopThreshold - 1));
  if (turns < needed) return undefined;
  const count = Math.ceil(turns / 2);
  const reason = `Made the same change ${count} times, undoing it in between`;
  const finding = loopFinding(evidence, edits, { reason, count, confidence: confidenceOf(65, turns - needed) });
  return { ...finding, subject: window.lastChange ?? finding.subject, result: undefined };
}
