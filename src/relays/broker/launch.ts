import type { SpawnRecipe } from '../../config/schema.ts';
import type { Launch } from '../client.ts';

export type SpawnRequest = SpawnRecipe & { name: string };

type Family = 'claude' | 'codex';

/** It ends up on a command line, so it must not look like a flag. */
const SESSION_ID = /^\w[\w-]*$/;

/** The CLIs that take a prompt as an argument and can resume a conversation. `cli` may be a path, or have arguments. */
export function familyOf(cli: string): Family | undefined {
  const program = /^\S*/.exec(cli.trim())?.[0].split(/[\\/]/).at(-1);
  return /^(claude|codex)(?:[.:]|$)/i.exec(program ?? '')?.[1]?.toLowerCase() as Family | undefined;
}

/**
 * The arguments that start `recipe` for this launch, and the text that is left to be typed because they cannot hold it.
 * Claude and Codex get theirs as an argument, since a typed task stalls in Codex and is held up in a resumed Claude.
 */
export function commandLineFor(recipe: SpawnRecipe, launch: Launch): { args: string[]; task?: string } {
  const family = familyOf(recipe.cli);
  if (!family) return { args: recipe.args, task: launch.message ?? recipe.task };

  const session = SESSION_ID.test(launch.resumeSessionId ?? '') ? launch.resumeSessionId : undefined;
  const prompt = launch.message ?? (session ? undefined : recipe.task);
  // With nothing to add, a prompt or session that the recipe names itself stands.
  if (!prompt && !session) return { args: recipe.args };

  const args = withoutConversation(family, recipe.args);
  // Left to itself, the broker would append Claude's new session id after the prompt.
  if (family === 'claude') args.push(...(session ? ['--resume', session] : ['--session-id', crypto.randomUUID()]));
  else if (session) args.unshift('resume', session);
  // `--` keeps the prompt from being read as a flag, a subcommand or one more value of the option before it.
  return { args: prompt ? [...args, '--', prompt.replaceAll('\0', '')] : args };
}

export function spawnRequestFor(name: string, recipe: SpawnRecipe, launch: Launch): SpawnRequest {
  return { ...recipe, name, task: undefined, ...commandLineFor(recipe, launch) };
}

/** A recipe recorded from a running agent may hold an earlier launch's session and prompt. */
function withoutConversation(family: Family, args: string[]): string[] {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const takesId = family === 'claude' ? /^(?:--resume|-r|--session-id)$/ : /^resume$/;
  const standsAlone =
    family === 'claude' ? /^(?:--continue|-c|--fork-session|--(?:resume|session-id)=.*)$/ : /^--last$/;
  return options.filter((arg, at) => {
    const isId = takesId.test(options[at - 1] ?? '') && !arg.startsWith('-');
    return !isId && !takesId.test(arg) && !standsAlone.test(arg);
  });
}
