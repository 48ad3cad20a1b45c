import type { AgentCli } from '../cli.ts';
import { dialogs } from './dialogs.ts';
import { readExport } from './export.ts';
import { hooks } from './hooks.ts';
import { launch } from './launch.ts';
import { screen } from './screen.ts';
import { tools } from './tools.ts';
import { transcript } from './transcript.ts';
import { usage } from './usage.ts';

export const opencode: AgentCli = {
  name: 'opencode',
  npmPackage: 'opencode-ai',
  services: 'acp agent auth db debug export import mcp providers serve session stats upgrade web'.split(' '),
  home: (userHome, env) => `${env.XDG_DATA_HOME || `${userHome}/.local/share`}/opencode`,
  tools,
  readDocument: readExport,
  screen,
  hooks,
  dialogs,
  transcript,
  usage,
  launch,
};
