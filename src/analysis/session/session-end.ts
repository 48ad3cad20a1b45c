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

/** Whoever cleared the conversation has taken the work away, and a reminder would reach a model that never saw it. */
export const detectCleared: SessionDetector = ({ turn }) => {
  if (turn?.state !== 'cleared') return undefined;
  const reason = 'Its conversation was cleared, and it has had no prompt since';
  return { condition: 'done', confidence: 90, reason, evidence: [], since: turn.since };
};
