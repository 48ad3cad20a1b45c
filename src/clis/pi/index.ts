import type { AgentCli } from '../cli.ts';
import { hooks } from './hooks.ts';
import { launch } from './launch.ts';
import { screen } from './screen.ts';
import { tools } from './tools.ts';
import { transcript } from './transcript.ts';
import { usage } from './usage.ts';

export const pi: AgentCli = {
  name: 'pi',
  npmPackage: '@earendil-works/pi-coding-agent',
  services: ['auth', 'config', 'install', 'mcp', 'update'],
  home: (userHome, env) => env.PI_CODING_AGENT_DIR || `${userHome}/.pi/agent`,
  tools,
  screen,
  hooks,
  transcript,
  usage,
  launch,
};
