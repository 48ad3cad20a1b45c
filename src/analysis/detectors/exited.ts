import { quietSince } from '../memory.ts';
import type { Detector } from './evidence.ts';

/** The process is gone, or its terminal is back at a shell. */
export const detectExit: Detector = ({ memory, thresholds, hasPassed }) => {
  const { signs, framedBy } = memory.output;
  const finding = {
    condition: 'exited',
    evidence: (memory.screen ?? memory.logLines).filter(Boolean).slice(-3),
  } as const;
  if (memory.process === 'released') return { ...finding, confidence: 100, reason: 'It was stopped on purpose' };
  if (memory.process === 'exited') return { ...finding, confidence: 100, reason: 'Its process is gone' };
  const quit = { ...finding, confidence: 90, reason: 'It has quit to a shell' };
  if (memory.atShell || signs.shell === 'quit' || (signs.shell && framedBy)) return quit;
  // With no sign of an ending, the shell may be about to start the agent, or be between two of its commands.
  const abandoned =
    signs.shell && memory.logLines.length > 1 && hasPassed(quietSince(memory), thresholds.idleThreshold);
  return abandoned ? { ...quit, confidence: 65 } : undefined;
};
