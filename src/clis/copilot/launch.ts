import type { Launcher } from '../cli.ts';

const HEADLESS = /^(?:--prompt|-p)$/;
const PROMPT = /^(?:--prompt|-p|--interactive|-i)$/;

export const launch: Launcher = {
  // It takes a prompt only as an option's value, so any other word belongs to the option before it.
  takesWord: /^(?:--(?:model|agent|mode|reasoning-effort|context|session-id|resume|log-level|output-format)|-r)$/,
  takesText: /^-/,
  takesTexts: /^--(?:(?:allow|deny)-(?:tool|url)|(?:available|excluded)-tools|secret-env-vars)$/,
  takesPrompt: PROMPT,
  // A name cannot be given to a session that is resumed.
  session: { takesValue: /^(?:--resume|-r|--session-id|--name|-n)$/, alone: /^--continue$/ },
  worktree: { takesValue: /^(?:--worktree|-w|-C)$/ },
  headless: HEADLESS,
  addsFolder: '--add-dir',
  farewell: /\bResume +copilot --resume=\S+$/,
  // Unlike `--resume`, this also takes a session that has had no prompt yet.
  withSession: (args, id) => (id ? [...args, `--session-id=${id}`] : args),
  withPrompt: (args, prompt) => [
    ...args.filter((arg) => !PROMPT.test(arg)),
    `${args.some((arg) => HEADLESS.test(arg)) ? '--prompt' : '--interactive'}=${prompt}`,
  ],
};
