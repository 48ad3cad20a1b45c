import { basename } from 'node:path';
import type { SpawnRecipe } from '../../src/config/schema.ts';
import type { AgentCli } from '../../src/reading/events/build.ts';
import { familyOf } from '../../src/relays/broker/launch.ts';
import type { Process } from './system/processes.ts';

/** opencode is known by its screen alone: neither its hooks nor its transcripts are read. */
type KnownCli = AgentCli | 'opencode';

const PROGRAM = /^(claude|codex|gemini|opencode)(?:\.[cm]?js|\.exe)?$/;
const PACKAGE = /\/node_modules\/@(?:anthropic-ai|openai|google)\/(claude|codex|gemini)(?:-code|-cli)?\//;
const INTERPRETER = /^(?:node|bun|sh|bash)$/;

/** Options whose value may have spaces in it, as a prompt does. */
const TAKES_TEXT =
  /^(?:--(?:append-)?system-prompt(?:-file)?|--settings|--agents|--model|-m|--name|-n|--config|--cd|-C)$/;
const TAKES_TEXTS = /^--(?:(?:dis)?allowed-?tools|tools|add-dir|mcp-config|plugin-dir|image)$/i;

export function agentCliOf(program: string): KnownCli | undefined {
  return (PROGRAM.exec(basename(program)) ?? PACKAGE.exec(program))?.[1] as KnownCli | undefined;
}

/** The first of these processes that is an agent CLI, with its command line less any interpreter. */
export function agentCliIn(processes: Process[]): { cli: KnownCli; process: Process; argv: string[] } | undefined {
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
  const family = familyOf(recipe.cli);
  if (!family) return recipe;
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
    const isSetting = family === 'codex' && args[at - 1] === '-c';
    const isValue = isSetting || TAKES_TEXTS.test(option) || TAKES_TEXT.test(args[at - 1] ?? '');
    return /\s/.test(arg) && !arg.startsWith('-') && !isValue;
  });
  return { ...recipe, args: args.filter((_, at) => at !== prompt), task: recipe.task ?? args[prompt] };
}
