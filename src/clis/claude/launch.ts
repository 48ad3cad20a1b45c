import type { Launcher } from '../cli.ts';

export const launch: Launcher = {
  takesWord:
    /^(?:--(?:fallback-)?model|--agent|--effort|--permission-mode|--(?:in|out)put-format|--max-budget-usd|--session-id|--setting-sources|--resume|-r|--worktree|-w)$/,
  takesText: /^(?:--(?:append-)?system-prompt(?:-file)?|--settings|--agents|--model|--name|-n)$/,
  takesTexts: /^--(?:(?:dis)?allowed-?tools|tools|add-dir|mcp-config|plugin-dir)$/i,
  session: { takesValue: /^(?:--resume|-r|--session-id)$/, alone: /^(?:--continue|-c|--fork-session)$/ },
  worktree: { takesValue: /^(?:--worktree|-w)$/, alone: /^--tmux(?:=.*)?$/ },
  headless: /^(?:--print|-p)$/,
  addsFolder: '--add-dir',
  farewell: /^Resume this session with:$/,
  statusFile: (home, pid) => `${home}/sessions/${pid}.json`,
  // Left to itself, the broker would append a new session id after the prompt.
  withSession: (args, id) => [...args, ...(id ? ['--resume', id] : ['--session-id', crypto.randomUUID()])],
};
