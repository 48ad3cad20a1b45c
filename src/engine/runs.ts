import type { Agent } from '../policy/state.ts';
import { endedAsRun } from '../record/session.ts';
import type { RelayState } from './state.ts';

/** The agent whose headless run ended last in this place. A loop of runs in one folder is one agent. */
export function earlierRunIn(state: RelayState, place: number): Agent | undefined {
  const ended = state.fleet.agents.flatMap((agent) => {
    const record = state.memories.get(agent.name);
    if (agent.listed || !record?.session.places?.includes(place) || !endedAsRun(record)) return [];
    return { agent, at: record.session.ended?.at ?? 0 };
  });
  return ended.sort((a, b) => b.at - a.at)[0]?.agent;
}
