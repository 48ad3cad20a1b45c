import type { AgentCli } from '../cli.ts';
import { hooks } from './hooks.ts';
import { launch } from './launch.ts';
import { screen } from './screen.ts';
import { tools } from './tools.ts';
import { transcript } from './transcript.ts';
import { usage } from './usage.ts';

const OWN_SERVICES = 'app config login mcp plugin sessions update --acp --headless --server';
/** AWS has a program of the same name, which deploys containers. */
const AWS_COMMANDS = 'deploy env init job pipeline run secret storage svc task';

export const copilot: AgentCli = {
  name: 'copilot',
  npmPackage: '@github/copilot',
  services: `${OWN_SERVICES} ${AWS_COMMANDS}`.split(' '),
  home: (userHome, env) => env.COPILOT_HOME || `${userHome}/.copilot`,
  tools,
  screen,
  hooks,
  transcript,
  usage,
  launch,
};
