import type { Launcher } from '../../clis/cli.ts';
import { cliWith } from '../../clis/index.ts';
import type { SpawnRecipe } from '../../config/schema.ts';
import type { Launch } from '../client.ts';

export type SpawnRequest = SpawnRecipe & { name: string };

/** It ends up on a command line, so it must not look like a flag. */
const SESSION_ID = /^\w[\w-]*$/;

/** The CLIs that take a prompt as an argument and can resume a conversation. `cli` may be a path, or have arguments. */
export function familyOf(cli: string): string | undefined {
  const program = /^\S*/.exec(cli.trim())?.[0].split(/[\\/]/).at(-1);
  return cliWith('launch', program?.split(/[.:]/)[0]?.toLowerCase())?.name;
}

export function launcherOf(cli: string): Launcher | undefined {
  return cliWith('launch', familyOf(cli))?.launch;
}

/**
 * The arguments that start `recipe` for this launch, and the text that is left to be typed because they cannot hold it.
 * Claude and Codex get theirs as an argument, since a typed task stalls in Codex and is held up in a resumed Claude.
 */
export function commandLineFor(recipe: SpawnRecipe, launch: Launch): { args: string[]; task?: string } {
  const launcher = launcherOf(recipe.cli);
  if (!launcher) return { args: recipe.args, task: launch.message ?? recipe.task };

  const session = SESSION_ID.test(launch.resumeSessionId ?? '') ? launch.resumeSessionId : undefined;
  const prompt = launch.message ?? (session ? undefined : recipe.task);
  // With nothing to add, a prompt or session that the recipe names itself stands.
  if (!prompt && !session) return { args: recipe.args };

  const args = launcher.withSession(withoutConversation(launcher, recipe.args), session);
  // `--` keeps the prompt from being read as a flag, a subcommand or one more value of the option before it.
  return { args: prompt ? [...args, '--', prompt.replaceAll('\0', '')] : args };
}

export function spawnRequestFor(name: string, recipe: SpawnRecipe, launch: Launch): SpawnRequest {
  return { ...recipe, name, task: undefined, ...commandLineFor(recipe, launch) };
}

/** A recipe recorded from a running agent may hold an earlier launch's session and prompt. */
function withoutConversation({ takesSession, choosesSession }: Launcher, args: string[]): string[] {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return options.filter((arg, at) => {
    const isId = takesSession.test(options[at - 1] ?? '') && !arg.startsWith('-');
    return !isId && !takesSession.test(arg) && !choosesSession.test(arg);
  });
}
