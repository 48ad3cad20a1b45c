import { matchesPattern } from '../domain/text.ts';
import { DEFAULT_THRESHOLDS, type Thresholds } from '../domain/thresholds.ts';
import type { Config, RelayConfig } from './schema.ts';

type AgentConfig = RelayConfig['agents'][string];

/** All entries that fit the name, merged. Later patterns win over earlier ones, and the exact name over all. */
export function agentConfigFor(relay: RelayConfig, name: string): AgentConfig {
  const entries = Object.entries(relay.agents).filter(([pattern]) => matchesPattern(pattern, name));
  entries.sort(([a], [b]) => Number(a === name) - Number(b === name));
  return Object.assign({}, ...entries.map(([, agent]) => agent));
}

export function thresholdsFor(config: Config, relay?: RelayConfig, agent?: string): Thresholds {
  const layers: Partial<Thresholds>[] = [config, relay ?? {}, relay && agent ? agentConfigFor(relay, agent) : {}];
  const thresholds: Record<string, unknown> = { ...DEFAULT_THRESHOLDS };
  for (const key of Object.keys(DEFAULT_THRESHOLDS) as (keyof Thresholds)[]) {
    for (const layer of layers) thresholds[key] = layer[key] ?? thresholds[key];
  }
  return thresholds as unknown as Thresholds;
}
