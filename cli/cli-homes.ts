import { join } from 'node:path';
import type { AgentCli } from '../src/reading/events/build.ts';

/** Each CLI's own folder, such as `~/.claude`. */
export type CliHomes = Record<AgentCli, string>;

export function cliHomesOf(home: string, env: NodeJS.ProcessEnv): CliHomes {
  return {
    claude: env.CLAUDE_CONFIG_DIR || join(home, '.claude'),
    codex: env.CODEX_HOME || join(home, '.codex'),
    gemini: join(env.GEMINI_CLI_HOME || home, '.gemini'),
  };
}
