import type { Observation } from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';

/**
 * A server may list an exited agent for days. If the tracker passed over that exit, or has since forgotten the agent,
 * it would take it for a new one at every poll. So an exit is told once, and after that only while it is `watched`.
 */
export function withoutOldExits(
  agents: Observation[],
  toldBefore: number[],
  watched: string[],
): { news: Observation[]; exits: number[] } {
  const [told, names] = [new Set(toldBefore), new Set(watched)];
  const digestOf = ({ name, runId }: Observation): number => hash(`${name}\n${runId}`);
  return {
    news: agents.filter((agent) => agent.process !== 'exited' || names.has(agent.name) || !told.has(digestOf(agent))),
    exits: agents.filter((agent) => agent.process === 'exited').map(digestOf),
  };
}
