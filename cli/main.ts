import { nearest } from '../src/config/issues.ts';
import { packageManifest } from './package.ts';
import { reportFailure, UsageError } from './usage.ts';

interface Command {
  summary: string;
  load(): Promise<{ run(args: string[]): Promise<number> }>;
}

const COMMANDS = new Map<string, Command>([
  ['up', { summary: 'Watch every agent that you run on this machine', load: () => import('./up/index.ts') }],
  ['status', { summary: 'List the agents, and how each is doing', load: () => import('./status/index.ts') }],
  ['report', { summary: 'Say what the agents did, and what it cost', load: () => import('./report/index.ts') }],
  ['say', { summary: 'Send an agent your own words', load: () => import('./say/index.ts') }],
  ['answer', { summary: 'See what an agent is asking, and answer it', load: () => import('./answer/index.ts') }],
  ['audit', { summary: 'Find what your past sessions lost and cost', load: () => import('./audit/index.ts') }],
  ['demo', { summary: 'Watch scripted agents on a real broker', load: () => import('./demo/index.ts') }],
  ['serve', { summary: 'Run the tracker on this machine', load: () => import('./serve/index.ts') }],
  ['check', { summary: 'Try a configuration, or a deployment', load: () => import('./check/index.ts') }],
  ['host', { summary: 'Serve the monitoring API beside the agents', load: () => import('./host/index.ts') }],
  ['hooks', { summary: "Print or install an agent CLI's hook settings", load: () => import('./hooks/index.ts') }],
  ['replay', { summary: 'Show what the tracker would do with a recording', load: () => import('./replay/index.ts') }],
]);

const HELP = `Usage: progress-tracker <command> [options]

${[...COMMANDS].map(([name, { summary }]) => `  ${name.padEnd(8)}${summary}`).join('\n')}

Run "progress-tracker <command> --help" for a command's options.`;

async function dispatch([name, ...args]: string[]): Promise<number> {
  if (name === undefined) throw new UsageError(HELP);
  if (name === 'help' && args[0]) return dispatch([args[0], '--help']);
  if (['help', '--help', '-h'].includes(name)) {
    console.log(HELP);
    return 0;
  }
  if (['--version', '-v'].includes(name)) {
    console.log(packageManifest().version);
    return 0;
  }
  const command = COMMANDS.get(name);
  if (command) return (await command.load()).run(args);
  const suggestion = nearest(name, [...COMMANDS.keys()]);
  throw new UsageError(`Unknown command "${name}". ${suggestion ? `Did you mean "${suggestion}"?` : `\n\n${HELP}`}`);
}

const args = process.argv.slice(2);

// A reader such as `head` may leave before the output ends. The servers have work to do without one.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  if (!['up', 'serve', 'host'].includes(args[0] ?? '')) process.exit(0);
});

process.exitCode = await dispatch(args).catch((error) => reportFailure(error, `progress-tracker ${args[0]}`));
