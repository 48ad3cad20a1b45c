import { resolve } from 'node:path';
import { splitPrompt, withoutOptions } from '../../src/clis/arguments.ts';
import type { SpawnRecipe } from '../../src/config/schema.ts';
import { launcherOf } from '../../src/relays/broker/launch.ts';
import { checkoutOf } from './context/place.ts';
import { isFolder, statFile } from './system/files.ts';

/** A recorded command line, with its prompt moved to `task` and without a session id, which cannot be used twice. */
export function tidyRecipe(recipe: SpawnRecipe): SpawnRecipe {
  const launcher = launcherOf(recipe.cli);
  if (!launcher) return recipe;
  const { options, prompt } = splitPrompt(launcher, recipe.args);
  return { ...recipe, args: withoutOptions(options, { takesValue: /^--session-id$/ }), task: recipe.task ?? prompt };
}

/** The recipe that starts an agent CLI in the working tree that it is in now, and makes it no new one. */
export function recipeIn(folder: string | undefined, recipe: SpawnRecipe): SpawnRecipe {
  const launcher = launcherOf(recipe.cli);
  if (!launcher || folder === undefined) return recipe;
  const cli = recipe.cli.includes('/') ? resolve(recipe.cwd ?? folder, recipe.cli) : recipe.cli;
  // A folder that is gone was its worktree too. Starting there is refused, where a new, empty one would hide the loss.
  const hasMoved =
    (recipe.cwd?.startsWith('/') && recipe.cwd !== folder) || isLinkedWorktree(folder) || !isFolder(folder);
  return hasMoved ? { ...recipe, cli, args: withoutOptions(recipe.args, launcher.worktree), cwd: folder } : recipe;
}

function isLinkedWorktree(folder: string): boolean {
  return statFile(`${checkoutOf(folder)?.root ?? folder}/.git`) !== undefined;
}
