import type { SessionDetector } from './types.ts';

export const detectBackgroundWait: SessionDetector = ({ turn, lastWords }) => {
  if (turn?.state !== 'waiting') return undefined;
  return {
    condition: 'paused',
    confidence: 85,
    reason: 'It is waiting for its own background work',
    evidence: lastWords ? [lastWords] : [],
    since: turn.since,
  };
};
