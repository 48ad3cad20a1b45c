import type { Launcher } from '../cli.ts';

const HEADLESS = /^(?:--prompt|-p)$/;
const INTERACTIVE = /^(?:--prompt-interactive|-i)$/;

export const launch: Launcher = {
  takesWord: /^(?:--model|-m|--approval-mode|--output-format|-o|--session-id|--resume|-r|--worktree|-w)$/,
  takesText: /^--session-file$/,
  takesTexts: /^--(?:include-directories|allowed-tools|(?:admin-)?policy)$/,
  takesPrompt: /^(?:--prompt|-p|--prompt-interactive|-i)$/,
  session: { takesValue: /^(?:--resume|-r|--session-id|--session-file)$/ },
  worktree: { takesValue: /^(?:--worktree|-w)$/ },
  headless: HEADLESS,
  addsFolder: '--include-directories',
  farewell: /Agent powering down|To resume this session/,
  withSession: (args, id) => (id ? [...args, '--resume', id] : args),
  // It sends the prompt before it has loaded the conversation, which then takes that turn's place.
  losesPrompt: (args) => args.includes('--resume') && !args.some((arg) => HEADLESS.test(arg)),
  // It ignores what follows `--`.
  withPrompt: (args, prompt) => [
    ...args.filter((arg) => !HEADLESS.test(arg) && !INTERACTIVE.test(arg)),
    `${args.some((arg) => HEADLESS.test(arg)) ? '--prompt' : '--prompt-interactive'}=${prompt}`,
  ],
};
