import type { AgentMemory } from '../memory.ts';

export function noteContextLeft(memory: AgentMemory, left: number | undefined): void {
  if (left === undefined || left === memory.context?.left) return;
  memory.context = { left, drop: (memory.context?.left ?? left) - left };
}
