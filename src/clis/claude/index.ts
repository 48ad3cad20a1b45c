import type { AgentCli } from '../cli.ts';
import { dialogs } from './dialogs.ts';
import { hooks } from './hooks.ts';
import { judge } from './judge.ts';
import { launch } from './launch.ts';
import { screen } from './screen.ts';
import { stream } from './stream.ts';
import { tools } from './tools.ts';
import { transcript } from './transcript.ts';
import { usage } from './usage.ts';

export const claude: AgentCli = {
  name: 'claude',
  npmPackage: '@anthropic-ai/claude-code',
  services: ['agents', 'auth', 'daemon', 'doctor', 'install', 'mcp', 'plugin', 'update', '--chrome-native-host'],
  home: (userHome, env) => env.CLAUDE_CONFIG_DIR || `${userHome}/.claude`,
  tools,
  screen,
  stream,
  hooks,
  dialogs,
  transcript,
  usage,
  launch,
  judge,
};
