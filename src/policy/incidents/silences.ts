import type { Incident, IncidentCondition, Silence } from '../../domain/incident.ts';
import { matchesPattern } from '../../domain/text.ts';

interface Scope {
  now: number;
  relay: { id: string };
  silences: readonly Silence[];
}

/** The silence that covers this agent, or with null the relay itself, in this condition. */
export function silenceOver(world: Scope, agent: string | null, condition: IncidentCondition): Silence | undefined {
  return world.silences.find(
    (silence) =>
      silence.expiresAt > world.now &&
      (silence.relay === undefined || silence.relay === world.relay.id) &&
      (silence.condition === undefined || silence.condition === condition) &&
      (silence.agent === undefined || (agent !== null && fits(silence.agent, agent))),
  );
}

/** Whether every agent of the incident is silenced, or else the relay itself. */
export function isSilenced(world: Scope, { agents, condition }: Incident): boolean {
  return (agents.length > 0 ? agents : [null]).every((agent) => silenceOver(world, agent, condition));
}

/** The pattern that fits this name alone. */
export function patternFor(name: string): string {
  return name.replaceAll('*', '\\*');
}

/** `\*` is a plain star. A phone's keyboard adds a space after a word. */
function fits(pattern: string, name: string): boolean {
  return matchesPattern(pattern.trim().replaceAll('\\*', '\0'), name.trim().replaceAll('*', '\0'));
}
