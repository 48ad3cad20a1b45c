import type { AgentCli } from '../cli.ts';
import { screen } from './screen.ts';

export const opencode: AgentCli = { name: 'opencode', tools: {}, screen };
