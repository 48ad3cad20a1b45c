import type { Launcher } from '../cli.ts';

export const launch: Launcher = {
  subcommands: /^@\S+$/,
  takesWord: /^(?:--(?:provider|models?|thinking|mode|session|session-id|fork|tools|exclude-tools|api-key)|-t|-xt)$/,
  takesText:
    /^(?:--(?:(?:append-)?system-prompt|name|extension|skill|prompt-template|theme|session-dir|agent-dir)|-n|-e)$/,
  takesTexts: /(?!)/,
  session: { takesValue: /^--(?:session|session-id|fork)$/, alone: /^(?:--continue|-c|--resume|-r)$/ },
  worktree: { takesValue: /(?!)/ },
  headless: /^(?:--print|-p|json|rpc)$/,
  hidesArguments: true,
  farewell: /^To resume this session:/,
  withSession: (args, id) => (id ? [...args, '--session-id', id] : args),
};
