import { afterShellPrompt, FAREWELL } from '../../reading/prompts.ts';
import { type AgentMemory, quietSince } from '../memory.ts';
import type { Detector } from './evidence.ts';

/** The process is gone, or its terminal is back at a shell. */
export const detectExit: Detector = ({ memory, thresholds, hasPassed }) => {
  const { signs, framedBy } = memory.output;
  if (memory.process === 'running' && !memory.atShell && !signs.shell) return undefined;
  const finding = { condition: 'exited', evidence: lastSigns(memory) } as const;
  if (memory.process === 'released') return { ...finding, confidence: 100, reason: 'It was stopped on purpose' };
  if (memory.process === 'exited') return { ...finding, confidence: 100, reason: 'Its process is gone' };
  const quit = { ...finding, confidence: 90, reason: 'It has quit to a shell' };
  if (memory.atShell || signs.shell === 'quit' || framedBy) return quit;
  // With no sign of an ending, the shell may be about to start the agent, or be between two of its commands.
  const abandoned = memory.logLines.length > 1 && hasPassed(quietSince(memory), thresholds.idleThreshold);
  return abandoned ? { ...quit, confidence: 65 } : undefined;
};

/** A CLI that dies leaves its frame behind, so the bottom of its screen says nothing of how it ended. */
function lastSigns({ screen, logLines, lastWords, lastActivity, output }: AgentMemory): string[] {
  const rows = (screen ?? logLines).filter(Boolean);
  if (!output.signs.cli) return rows.slice(-3);
  const isEnding = (row: string): boolean =>
    FAREWELL.test(row.replace(/^\W+/, '')) || afterShellPrompt(row) !== undefined;
  const ending = rows.slice(-12).filter(isEnding);
  return [lastActivity ?? '', lastWords ?? '', ...ending.slice(-2)].filter(Boolean);
}
