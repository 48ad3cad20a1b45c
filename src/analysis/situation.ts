import { EMPTY_SITUATION, type Situation } from '../domain/situation.ts';
import type { AgentMemory } from './memory.ts';

export function situationOf(memory: AgentMemory): Situation {
  return { ...EMPTY_SITUATION, task: memory.task, logLines: memory.lines, lastActivity: memory.lines.at(-1) };
}
