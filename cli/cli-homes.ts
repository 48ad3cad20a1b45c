import { clisWith } from '../src/clis/index.ts';

/** Each CLI's own folder, such as `~/.claude`, by the CLI's name. */
export type CliHomes = Record<string, string>;

export function cliHomesOf(home: string, env: NodeJS.ProcessEnv): CliHomes {
  return Object.fromEntries(clisWith('home').map((cli) => [cli.name, cli.home(home, env)]));
}
