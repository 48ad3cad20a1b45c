import type { SessionDetector } from './types.ts';

/** The CLI said that it is closing. Only a close that cut work short, and that nobody asked for, is a fault. */
export const detectSessionEnd: SessionDetector = ({ ended, turn, lastWords }, { hasScreen }) => {
  if (!ended || hasScreen) return undefined;
  const facts = { confidence: 90, evidence: lastWords ? [lastWords] : [], since: ended.at };
  if (ended.onPurpose) return { ...facts, condition: 'done', reason: 'Its session was closed on purpose' };
  if (turn?.state === 'busy' || turn?.state === 'failed') {
    return { ...facts, condition: 'exited', reason: 'Its session ended in the middle of a turn' };
  }
  return { ...facts, condition: 'done', reason: 'Its session ended after its last turn' };
};
