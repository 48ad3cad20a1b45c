import { matchesPattern } from '../domain/text.ts';
import { DEFAULT_THRESHOLDS, type Thresholds } from '../domain/thresholds.ts';
import type { Config, RelayConfig } from './schema.ts';

type AgentConfig = RelayConfig['agents'][string];

interface AgentIndex {
  patterns: [string, AgentConfig][];
  names: Map<string, AgentConfig>;
}

// Indexed once, so that a relay that names each of its 500 agents is not searched 500 times a tick.
const indexes = new WeakMap<RelayConfig, AgentIndex>();

function indexOf(relay: RelayConfig): AgentIndex {
  let index = indexes.get(relay);
  if (!index) {
    const entries = Object.entries(relay.agents);
    index = {
      patterns: entries.filter(([key]) => key.includes('*')),
      names: new Map([...entries.map(([key, agent]) => [key.toLowerCase(), agent] as const), ...entries]),
    };
    indexes.set(relay, index);
  }
  return index;
}

/** All entries that fit the name, merged. Later patterns win over earlier ones, and the name itself over all. */
export function agentConfigFor(relay: RelayConfig, name: string): AgentConfig {
  const { patterns, names } = indexOf(relay);
  const fitting = patterns.filter(([pattern]) => matchesPattern(pattern, name)).map(([, agent]) => agent);
  return Object.assign({}, ...fitting, names.get(name) ?? names.get(name.toLowerCase()));
}

export function thresholdsFor(config: Config, relay?: RelayConfig, agent?: string): Thresholds {
  const layers: Partial<Thresholds>[] = [config, relay ?? {}, relay && agent ? agentConfigFor(relay, agent) : {}];
  const thresholds: Record<string, unknown> = { ...DEFAULT_THRESHOLDS };
  for (const key of Object.keys(DEFAULT_THRESHOLDS) as (keyof Thresholds)[]) {
    for (const layer of layers) thresholds[key] = layer[key] ?? thresholds[key];
  }
  return thresholds as unknown as Thresholds;
}

export function pollIntervalOf(config: Config, relay: RelayConfig): number {
  return relay.pollInterval ?? config.pollInterval;
}
