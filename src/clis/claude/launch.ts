import type { Launcher } from '../cli.ts';

export const launch: Launcher = {
  takesText: /^(?:--(?:append-)?system-prompt(?:-file)?|--settings|--agents|--model|--name|-n)$/,
  takesTexts: /^--(?:(?:dis)?allowed-?tools|tools|add-dir|mcp-config|plugin-dir)$/i,
  takesSession: /^(?:--resume|-r|--session-id)$/,
  choosesSession: /^(?:--continue|-c|--fork-session|--(?:resume|session-id)=.*)$/,
  // Left to itself, the broker would append a new session id after the prompt.
  withSession: (args, id) => [...args, ...(id ? ['--resume', id] : ['--session-id', crypto.randomUUID()])],
};
