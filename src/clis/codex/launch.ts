import type { Launcher } from '../cli.ts';

export const launch: Launcher = {
  subcommands: /^(?:exec|e|review|resume|fork|agents)$/,
  takesWord: /^(?:--model|-m|--profile|-p|--sandbox|-s|--ask-for-approval|-a|--enable|--disable|resume|fork)$/,
  takesText: /^(?:--model|-m|--config|-c|--cd|-C)$/,
  takesTexts: /^--(?:add-dir|image)$/,
  session: { takesValue: /^(?:resume|fork)$/, alone: /^--last$/ },
  worktree: { takesValue: /^(?:--cd|-C)$/, alone: /^--worktree$/ },
  headless: /^(?:exec|e|review)$/,
  daemon: /^app-server (?:daemon |.*--managed-daemon)/,
  farewell: /^(?:To continue this session, run|Disconnected from this task\.)/,
  withSession(args, id) {
    if (!id) return args;
    return args.includes('exec') ? [...args, 'resume', id] : ['resume', id, ...args];
  },
};
