import type { Finding } from '../../domain/analysis.ts';
import type { Evidence } from './evidence.ts';

/** Why an agent that no detector has flagged is left alone. */
export function describeWork({ memory, busy }: Evidence): Finding {
  const { command, compacting } = memory.output.signs;
  const finding = {
    condition: 'working',
    confidence: 90,
    evidence: memory.lastActivity ? [memory.lastActivity] : [],
  } as const;
  if (compacting) return { ...finding, reason: 'It is compacting its context' };
  if (command) return { ...finding, reason: 'A command is running, within its deadline', evidence: [command.action] };
  if (memory.lastProgressAt !== undefined) return { ...finding, reason: 'It has made progress lately' };
  return {
    ...finding,
    confidence: busy ? 85 : 70,
    reason: busy ? 'A turn is under way' : 'It has not been quiet for long',
  };
}
