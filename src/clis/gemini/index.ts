import type { AgentCli } from '../cli.ts';
import { dialogs } from './dialogs.ts';
import { hooks } from './hooks.ts';
import { launch } from './launch.ts';
import { screen } from './screen.ts';
import { stream } from './stream.ts';
import { tools } from './tools.ts';
import { readChat, transcript } from './transcript.ts';
import { usage } from './usage.ts';

export const gemini: AgentCli = {
  name: 'gemini',
  npmPackage: '@google/gemini-cli',
  services: ['extensions', 'mcp'],
  home: (userHome, env) => `${env.GEMINI_CLI_HOME || userHome}/.gemini`,
  tools,
  screen,
  stream,
  readDocument: readChat,
  hooks,
  dialogs,
  transcript,
  usage,
  launch,
};
