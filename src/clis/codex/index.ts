import type { AgentCli } from '../cli.ts';
import { dialogs } from './dialogs.ts';
import { hooks } from './hooks.ts';
import { launch } from './launch.ts';
import { screen } from './screen.ts';
import { stream } from './stream.ts';
import { tools } from './tools.ts';
import { transcript } from './transcript.ts';
import { usage } from './usage.ts';

export const codex: AgentCli = {
  name: 'codex',
  npmPackage: '@openai/codex',
  services: ['app-server', 'exec-server', 'login', 'mcp', 'mcp-server', 'queue', 'sandbox', 'update'],
  home: (userHome, env) => env.CODEX_HOME || `${userHome}/.codex`,
  tools,
  screen,
  stream,
  hooks,
  dialogs,
  transcript,
  usage,
  launch,
};
