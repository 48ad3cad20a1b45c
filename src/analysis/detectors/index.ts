import type { Finding } from '../../domain/analysis.ts';
import { detectApiFailure } from './api-failure.ts';
import { detectLowContext, detectRepeatedCompaction } from './context.ts';
import { detectDialog } from './dialog.ts';
import { detectDraft } from './draft.ts';
import { type Detector, type Evidence, reported } from './evidence.ts';
import { detectExit } from './exited.ts';
import { detectFatalError } from './fatal-error.ts';
import { detectHiddenSteps } from './hidden-steps.ts';
import { detectHang } from './hung.ts';
import { detectIdle } from './idle.ts';
import { detectMemoryUse } from './memory-use.ts';
import { detectRepetition } from './repetition.ts';
import { declared } from './stance.ts';
import { describeWork } from './working.ts';

const detectFinish: Detector = (evidence) => declared('done')(evidence) ?? reported('done')(evidence);
/** Low context outranks `done` as a label. */
const detectDone: Detector = (evidence) => {
  const done = detectFinish(evidence);
  return done && (detectLowContext(evidence) ?? done);
};

/** The first to fire wins: an agent that is gone, then one that needs a person, one at rest, and one that is stuck. */
const DETECTORS: Detector[] = [
  detectExit,
  detectApiFailure,
  detectDialog,
  reported('auth', 'quota', 'rate_limited', 'context_full', 'api_errors', 'permission_prompt', 'asking'),
  reported('exited'),
  detectFatalError,
  detectMemoryUse,
  detectDraft,
  declared('asking'),
  detectDone,
  reported('silent'),
  declared('paused'),
  reported('paused'),
  detectRepeatedCompaction,
  detectHang,
  reported('hung', 'loop', 'error_loop', 'regression', 'minimal_replies'),
  detectRepetition,
  detectLowContext,
  detectIdle,
  detectHiddenSteps,
];

export function detect(evidence: Evidence): Finding {
  for (const detector of DETECTORS) {
    const finding = detector(evidence);
    if (finding) return finding;
  }
  return describeWork(evidence);
}
