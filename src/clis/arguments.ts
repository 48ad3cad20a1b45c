import type { Launcher, OptionGroup } from './cli.ts';

/** A command line without these options or their values. */
export function withoutOptions(args: string[], { takesValue, alone }: OptionGroup): string[] {
  return args.filter((arg, at) => {
    const isValue = takesValue.test(args[at - 1] ?? '') && !arg.startsWith('-');
    return !isValue && !takesValue.test(arg.replace(/^(--[\w-]+)=.*/s, '$1')) && !alone?.test(arg);
  });
}

/** A command line's options, and its prompt if it has one. An option that the prompt was the value of stays. */
export function splitPrompt(launcher: Launcher, args: string[]): { options: string[]; prompt?: string } {
  const dashes = args.indexOf('--');
  if (dashes >= 0) return { options: args.slice(0, dashes), prompt: args.slice(dashes + 1).join(' ') || undefined };
  const words = args.flatMap((arg) => {
    const [, option = '', value = ''] = /^(--[\w-]+)=(.*)$/s.exec(arg) ?? [];
    return launcher.takesPrompt?.test(option) ? [option, value] : [arg];
  });
  const place = words.findLastIndex((_, at) => isPrompt(launcher, words, at));
  return { options: words.filter((_, at) => at !== place), prompt: words[place] };
}

function isPrompt(launcher: Launcher, words: string[], at: number): boolean {
  const [before = '', word = ''] = [words[at - 1], words[at]];
  if (launcher.takesPrompt?.test(before)) return true;
  const option = words.slice(0, at).findLast((each) => each.startsWith('-')) ?? '';
  if (word.startsWith('-') || launcher.takesTexts.test(option) || launcher.takesText.test(before)) return false;
  if (/\s/.test(word)) return true;
  // One word after an option that is not known here may be its value.
  return !before.startsWith('-') && !launcher.takesWord.test(before) && !launcher.subcommands?.test(word);
}

/**
 * The arguments behind words that `ps` printed with only spaces between. Undefined where they can be read in two ways,
 * as in `--append-system-prompt be brief`.
 */
export function argumentsOfWords(launcher: Launcher, words: string[]): string[] | undefined {
  const args: string[] = [];
  for (const [at, word] of words.entries()) {
    const before = words[at - 1] ?? '';
    const rest = words.slice(at);
    const startsPrompt = word.includes('=') && launcher.takesPrompt?.test(word.replace(/=.*/, ''));
    if (before === '--' || startsPrompt) return [...args, rest.join(' ')];
    const isAlone = (words[at + 1] ?? '-').startsWith('-');
    if (word.startsWith('-') || isAlone || launcher.takesWord.test(before) || launcher.subcommands?.test(word)) {
      args.push(word);
      continue;
    }
    const option = args.findLast((each) => each.startsWith('-')) ?? '';
    const mayBeValue = launcher.takesText.test(before) || launcher.takesTexts.test(option);
    return mayBeValue || rest.some((each) => each.startsWith('-')) ? undefined : [...args, rest.join(' ')];
  }
  return args;
}
