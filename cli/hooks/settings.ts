import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentCli } from '../../src/reading/events/build.ts';
import { cliHomesOf } from '../cli-homes.ts';

interface HookGroup {
  hooks: Record<string, unknown>[];
}

/** The group to add under each event's name. */
export type HookSettings = Record<string, HookGroup>;

/** Past the script's own timeout, so that the script ends first and the CLI shows no error. */
const TIMEOUT_SECONDS = 3;

/** As few as will do: each one is a request. Claude Code's `PostToolBatch` covers every result, rejected edits too. */
const EVENTS: Record<AgentCli, string[]> = {
  claude: [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolBatch',
    'PermissionRequest',
    'Stop',
    'StopFailure',
    'SubagentStop',
    'PostCompact',
    'SessionEnd',
  ],
  codex: [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'PermissionRequest',
    'Stop',
    'Interrupt',
    'SubagentStop',
    'PostCompact',
    'SessionEnd',
  ],
  gemini: ['SessionStart', 'BeforeAgent', 'BeforeTool', 'AfterTool', 'Notification', 'AfterAgent', 'SessionEnd'],
};

function handler(cli: AgentCli, event: string, command: string): Record<string, unknown> {
  // Gemini CLI counts milliseconds, and draws a hook's command on screen unless it has a name.
  if (cli === 'gemini') return { name: 'progress-tracker', type: 'command', command, timeout: TIMEOUT_SECONDS * 1000 };
  // The start of a call needs no answer, so the call does not wait for one.
  return { type: 'command', command, timeout: TIMEOUT_SECONDS, ...(event === 'PreToolUse' && { async: true }) };
}

export function hookSettings(cli: AgentCli, command: string): HookSettings {
  return Object.fromEntries(EVENTS[cli].map((event) => [event, { hooks: [handler(cli, event, command)] }]));
}

/** The user's own settings file, wherever the CLI has been told to keep it. */
export function settingsPath(cli: AgentCli): string {
  return join(cliHomesOf(homedir(), process.env)[cli], cli === 'codex' ? 'hooks.json' : 'settings.json');
}
