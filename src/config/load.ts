import { bundledConfig } from '#bundled-config';
import type { Env } from '../env.ts';
import { parseConfig } from './parse.ts';
import type { Config } from './schema.ts';

const parsed = new WeakMap<Env, { text: string; config: Config }>();

/** `TRACKER_CONFIG` if it is set, and otherwise the file that was deployed. */
function configText(env: Env): string {
  // A variable of Cloudflare's JSON type arrives already parsed.
  const override: unknown = env.TRACKER_CONFIG;
  if (!override) return bundledConfig;
  return typeof override === 'string' ? override : JSON.stringify(override);
}

/** Throws a `ConfigError`. */
export function loadConfig(env: Env): Config {
  const text = configText(env);
  const cached = parsed.get(env);
  if (cached?.text === text) return cached.config;
  const config = parseConfig(text, { ...env });
  parsed.set(env, { text, config });
  return config;
}
