import { configSchema, relaySchema } from '../../../src/config/schema.ts';
import { newRelayState } from '../../../src/engine/state.ts';
import { tick } from '../../../src/engine/tick.ts';
import type { AgentRecord } from '../../../src/record/record.ts';
import { SimulatedAgent } from './agent.ts';
import { HEAD } from './host.ts';

/** Enough to fill the slowest of an agent's bounded lists, its last 20 relay messages. */
const PAST_POLLS = 80;
/** More agents than this take turns with the same pasts. */
const PASTS = 50;

const pasts: AgentRecord[] = [];

/** What the tracker remembers of an agent that it has watched for 40 minutes, made by the real engine. */
export function fullMemory(index: number): AgentRecord {
  const seed = index % PASTS;
  pasts[seed] ??= watch(new SimulatedAgent('past', -seed - 2));
  return pasts[seed];
}

function watch(agent: SimulatedAgent): AgentRecord {
  const state = newRelayState();
  const world = { config: configSchema.parse({}), relay: relaySchema.parse({ id: 'past' }), silences: [] };
  const { name, task } = agent;
  const end = Date.now();
  for (let left = PAST_POLLS; left > 0; left--) {
    const now = end - (left - 1) * world.config.pollInterval;
    tick(
      state,
      { agents: [{ ...HEAD, name, task, ...agent.advance(now), screen: agent.screen() }] },
      { ...world, now },
    );
  }
  return state.memories.get(name) as AgentRecord;
}
