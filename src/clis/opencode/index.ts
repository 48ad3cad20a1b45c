import type { AgentCli } from '../cli.ts';
import { readExport } from './export.ts';
import { screen } from './screen.ts';
import { tools } from './tools.ts';

export const opencode: AgentCli = {
  name: 'opencode',
  services: ['auth', 'mcp', 'serve', 'upgrade', 'web'],
  tools,
  readDocument: readExport,
  screen,
};
