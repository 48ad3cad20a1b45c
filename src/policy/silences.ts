import type { IncidentCondition, Silence } from '../domain/incident.ts';
import { matchesPattern } from '../domain/text.ts';
import type { World } from './turn.ts';

/** The silence that covers this agent, or with null the relay itself, in this condition. */
export function silenceOver(world: World, agent: string | null, condition: IncidentCondition): Silence | undefined {
  return world.silences.find(
    (silence) =>
      silence.expiresAt > world.now &&
      (silence.relay === undefined || silence.relay === world.relay.id) &&
      (silence.condition === undefined || silence.condition === condition) &&
      (silence.agent === undefined || (agent !== null && matchesPattern(silence.agent, agent))),
  );
}
