import { splitPrompt, withoutOptions } from '../../clis/arguments.ts';
import type { Launcher } from '../../clis/cli.ts';
import { cliWith } from '../../clis/index.ts';
import type { SpawnRecipe } from '../../config/schema.ts';
import type { Launch } from '../client.ts';

export type SpawnRequest = SpawnRecipe & { name: string };

const MAX_ARGUMENT_BYTES = 100_000;
/** It ends up on a command line, so it must not look like a flag. */
const SESSION_ID = /^\w[\w-]*$/;

/** The CLIs that take a prompt as an argument and can resume a conversation. `cli` may be a path, or have arguments. */
export function familyOf(cli: string): string | undefined {
  const named = (path = ''): string | undefined =>
    cliWith('launch', path.split(/[\\/]/).at(-1)?.split(/[.:]/)[0]?.toLowerCase())?.name;
  // The spaces of "/Users/a b/bin/claude" are in its path, and those of "/bin/env A=1 /bin/claude" are not.
  const isOnePath = cli.startsWith('/') && !/\s[/.-]/.test(cli);
  return named(/^\S*/.exec(cli.trim())?.[0]) ?? (isOnePath ? named(cli) : undefined);
}

export function launcherOf(cli: string): Launcher | undefined {
  return cliWith('launch', familyOf(cli))?.launch;
}

/** Whether a text can be one argument. Linux takes 128 KiB. */
export function fitsArgument(text: string): boolean {
  return new TextEncoder().encode(text).length <= MAX_ARGUMENT_BYTES;
}

/** What a launch is to tell the agent. A resumed conversation has its task already. */
export function promptOf(recipe: SpawnRecipe, launch: Launch): string | undefined {
  return launch.message ?? (launcherOf(recipe.cli) && sessionOf(launch) ? undefined : recipe.task);
}

/** The arguments that start `recipe` for this launch, and the text that is left to be typed because they cannot hold it. */
export function commandLineFor(recipe: SpawnRecipe, launch: Launch): { args: string[]; task?: string } {
  const launcher = launcherOf(recipe.cli);
  const prompt = promptOf(recipe, launch)?.replaceAll('\0', '');
  if (!launcher) return { args: recipe.args, task: prompt };

  const session = sessionOf(launch);
  // With nothing to add, a prompt or session that the recipe names itself stands.
  if (!prompt && !session) return { args: recipe.args };

  const { options } = splitPrompt(launcher, recipe.args);
  const args = launcher.withSession(withoutOptions(options, launcher.session), session);
  if (!prompt || launcher.losesPrompt?.(args)) {
    return { args: args.filter((arg) => !launcher.takesPrompt?.test(arg)), ...(prompt && { task: prompt }) };
  }
  // `--` keeps the prompt from being read as a flag, a subcommand or one more value of the option before it.
  return { args: launcher.withPrompt?.(args, prompt) ?? [...args, '--', prompt] };
}

/** It has no `task`: the broker would type that unseen, and press Enter for minutes after, on whatever dialog opens. */
export function spawnRequestFor(name: string, recipe: SpawnRecipe, launch: Launch): SpawnRequest {
  return { ...recipe, name, task: undefined, args: commandLineFor(recipe, launch).args };
}

function sessionOf({ resumeSessionId }: Launch): string | undefined {
  return SESSION_ID.test(resumeSessionId ?? '') ? resumeSessionId : undefined;
}
