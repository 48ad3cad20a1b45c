export interface AgentMemory {
  firstSeenAt: number;
  task?: string;
  lines: string[];
  lastProgressAt?: number;
}
