import type { Launcher } from '../cli.ts';

export const launch: Launcher = {
  // The last is a project's folder. A relative one is dropped, since the agent is started again inside it.
  subcommands: /^(?:run|attach|pr|\/.*)$/,
  takesWord: /^(?:--(?:model|agent|session|variant|port|hostname|log-level|format|attach|dir)|-m|-s|attach|pr)$/,
  takesText: /^--(?:title|command)$/,
  takesTexts: /^(?:--file|-f|--cors)$/,
  takesPrompt: /^--prompt$/,
  session: { takesValue: /^(?:--session|-s)$/, alone: /^(?:--continue|-c|--fork)$/ },
  worktree: { takesValue: /^--dir$/ },
  headless: /^run$/,
  farewell: /^Continue +opencode -s \S+$/,
  withSession: (args, id) => (id ? [...args, '--session', id] : args),
  losesPrompt: (args) => args.includes('--session') && !args.includes('run'),
  withPrompt: (args, prompt) =>
    args.includes('run')
      ? [...args, '--', prompt]
      : [...args.filter((arg) => arg !== '--prompt'), `--prompt=${prompt}`],
};
