import type { SpawnRecipe } from '../../../src/config/schema.ts';

export const SCRIPT_ENDING = '.launch.sh';

const TMUX_WORD = /"((?:[^"\\]|\\.)*)"|'([^']*)'|((?:[^ \\]|\\.)+)/gs;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', s: ' ', t: '\t', v: '\v' };
/** A part of a word that means to a shell just what it says. */
const PLAIN_PART = /([\w@%+=:,./-]+)|'([^']*)'|"([^"$`\\]*)"|([ \t]+)|./gs;

/** The recipe in a pane's start command, as tmux prints it. */
export function recipeOfStartCommand(printed: string): SpawnRecipe | undefined {
  const words = [...printed.matchAll(TMUX_WORD)].map(
    ([, double, single, bare]) =>
      single ??
      (double ?? bare ?? '').replace(/\\(?:([0-7]{3})|(.))/gs, (_, octal?: string, char = '') =>
        octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[char] ?? char),
      ),
  );
  const [line] = words;
  if (line === undefined) return undefined;
  // tmux hands a command of one word to the shell.
  const [cli = '', ...args] = words.length > 1 ? words : (plainWords(line) ?? ['sh', '-c', line]);
  return { cli, args };
}

/** What to give tmux to run. Only a line that was the shell's to begin with goes to a shell. */
export function startCommandOf(cli: string, args: string[]): string[] {
  if (cli === 'sh' && args.length === 2 && args[0] === '-c') return args.slice(1);
  const argv = [...programWords(cli), ...args];
  return argv.length > 1 ? argv : [quote(argv[0] ?? '')];
}

/** A script that becomes the agent, for arguments that are too long for tmux or must not be typed into a shell. */
export function launchScriptOf(cli: string, args: string[], cwd: string, path: string | undefined): string {
  const steps = [`cd ${quote(cwd)}`, ...(path === undefined ? [] : [`export PATH=${quote(path)}`])];
  return `rm -f "$0"\n${[...steps, `exec ${[...programWords(cli), ...args].map(quote).join(' ')}`].join(' && ')}\n`;
}

/** A configured `cli` may have arguments of its own. A path is taken whole. */
export function programWords(cli: string): string[] {
  return (!cli.startsWith('/') && plainWords(cli)) || [cli];
}

/** Undefined unless the line is one command with no variables, expansions or redirections. */
function plainWords(line: string): string[] | undefined {
  const words = [''];
  for (const [, bare, single, double, gap] of line.trim().matchAll(PLAIN_PART)) {
    const part = bare ?? single ?? double;
    if (part === undefined && !gap) return undefined;
    words.push(gap ? '' : `${words.pop()}${part}`);
  }
  return /=|^(?:exec|command|source|time|\.|)$/.test(words[0] ?? '') ? undefined : words;
}

export function quote(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
