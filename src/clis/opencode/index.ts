import type { AgentCli } from '../cli.ts';
import { screen } from './screen.ts';

export const opencode: AgentCli = {
  name: 'opencode',
  services: ['auth', 'mcp', 'serve', 'upgrade', 'web'],
  tools: {},
  screen,
};
