import { basename } from 'node:path';
import { cliOfProgram } from '../../src/clis/index.ts';
import type { SpawnRecipe } from '../../src/config/schema.ts';
import { launcherOf } from '../../src/relays/broker/launch.ts';
import type { Process } from './system/processes.ts';

const INTERPRETER = /^(?:node|bun|sh|bash)$/;

export function agentCliOf(program: string): string | undefined {
  return cliOfProgram(program)?.name;
}

/** The first of these processes that is an agent CLI, with its command line less any interpreter. */
export function agentCliIn(processes: Process[]): { cli: string; process: Process; argv: string[] } | undefined {
  for (const process of processes) {
    const { argv } = process.command();
    const isScript = INTERPRETER.test(basename(argv[0] ?? ''));
    const at = isScript ? argv.findIndex((arg, index) => index > 0 && !arg.startsWith('-')) : 0;
    const cli = agentCliOf(argv[at] ?? '');
    if (cli) return { cli, process, argv: argv.slice(at) };
  }
  return undefined;
}

/** A recorded command line, with its prompt moved to `task` and without a session id, which cannot be used twice. */
export function tidyRecipe(recipe: SpawnRecipe): SpawnRecipe {
  const launcher = launcherOf(recipe.cli);
  if (!launcher) return recipe;
  const args = recipe.args.filter(
    (arg, at, all) => !/^--session-id(?:=|$)/.test(arg) && all[at - 1] !== '--session-id',
  );
  const dashes = args.indexOf('--');
  if (dashes >= 0) {
    return {
      ...recipe,
      args: args.slice(0, dashes),
      task: recipe.task ?? (args.slice(dashes + 1).join(' ') || undefined),
    };
  }
  const prompt = args.findLastIndex((arg, at) => {
    const option = args.slice(0, at).findLast((each) => each.startsWith('-')) ?? '';
    const isValue = launcher.takesTexts.test(option) || launcher.takesText.test(args[at - 1] ?? '');
    return /\s/.test(arg) && !arg.startsWith('-') && !isValue;
  });
  return { ...recipe, args: args.filter((_, at) => at !== prompt), task: recipe.task ?? args[prompt] };
}
