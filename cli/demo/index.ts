import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, styleText } from 'node:util';
import { BROKER_PACKAGE, findBrokerBinary } from '../broker/binary.ts';
import { launchBroker } from '../broker/process.ts';
import { fetchOptionalPackage } from '../optional-package.ts';
import { startTracker } from '../serve/tracker.ts';
import { stopRequested } from '../signals.ts';
import { parsePort } from '../usage.ts';
import { HOOK_FILE, type HookAddress } from './agent/hook.ts';
import { agentSettings, CAST, PLOTS, recipeOf, SHORT_THRESHOLDS } from './cast.ts';
import { Narrator } from './narrator.ts';
import { startReceiver } from './receiver.ts';

const HELP = `Usage: progress-tracker demo [--port N]

Runs the tracker, a real Agent Relay broker and scripted agents on this machine, with short thresholds, and tells what
happens. It needs no account or key, and keeps nothing. Ctrl-C stops it.

  --port N   The dashboard's port (default: any free one)`;

const NO_BROKER = `The demo needs the Agent Relay broker, and ${BROKER_PACKAGE} could not be installed.
It is published on npm for Linux and macOS; on Windows, use WSL.
The other commands work without it.`;

type Cleanup = () => Promise<void> | void;

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { port: { type: 'string' }, help: { type: 'boolean', short: 'h' } } });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const port = parsePort(values.port ?? '0');
  const binary = findBrokerBinary() ?? findBrokerBinary(fetchOptionalPackage(BROKER_PACKAGE));
  if (!binary) {
    console.error(NO_BROKER);
    return 1;
  }

  const interruption = new AbortController();
  const stopped = stopRequested().then(() => interruption.abort());
  const cleanups: Cleanup[] = [];
  try {
    await stage(binary, port, cleanups, interruption.signal);
    await stopped;
  } catch (error) {
    // Ctrl-C reaches the programs that are starting too, and their failure is then no news.
    if (!interruption.signal.aborted) throw error;
  } finally {
    for (const cleanup of cleanups.reverse()) await cleanup();
  }
  console.log('\nStopped. To watch your own agents, see docs/agents.md.');
  return 0;
}

/** Starts each part, and adds the way to end it to `cleanups`. */
async function stage(binary: string, port: number, cleanups: Cleanup[], interrupted: AbortSignal): Promise<void> {
  console.log('Starting the tracker and a broker…');
  const home = await mkdtemp(join(tmpdir(), 'progress-tracker-demo-'));
  cleanups.push(() => rm(home, { recursive: true, force: true, maxRetries: 5 }));
  const narrator = new Narrator();
  const receiver = await startReceiver((alert) => narrator.onAlert(alert));
  cleanups.push(receiver.stop);

  const [apiKey, token, pushToken] = [randomUUID(), randomUUID(), randomUUID()];
  const broker = await launchBroker({ binary, home, stateDir: join(home, 'broker'), apiKey });
  cleanups.push(broker.stop);
  interrupted.throwIfAborted();

  const relay = { id: 'demo', name: 'Demo shop', url: broker.url, apiKey, pushToken, agents: agentSettings(CAST) };
  const alerting = { channel: 'webhook', webhookUrl: receiver.url };
  const tracker = await startTracker({
    configText: JSON.stringify({ ...SHORT_THRESHOLDS, relayServers: [relay], alerting }),
    variables: { TRACKER_TOKEN: token },
    stateDir: join(home, 'tracker'),
    port,
    onLog(entry) {
      if (!interrupted.aborted) narrator.onLog(entry);
    },
  });
  cleanups.push(() => tracker.stop());
  interrupted.throwIfAborted();

  const hook: HookAddress = { url: `${tracker.url}/api/relays/demo/hooks/claude?agent=Release`, token: pushToken };
  await writeFile(join(home, HOOK_FILE), JSON.stringify(hook));

  console.log(introduction(`${tracker.url}/login?token=${token}`));
  for (const player of CAST) await broker.api.spawn({ name: player.name, ...recipeOf(player) });
}

function introduction(link: string): string {
  const { idleThreshold, escalationThreshold } = SHORT_THRESHOLDS;
  const parts = Object.entries(PLOTS).map(([role, plot]) => {
    const names = CAST.filter((player) => player.role === role).map((player) => player.name);
    return `  ${styleText('bold', names.join(', ').padEnd(9))} ${plot}`;
  });
  return `
${CAST.length} scripted agents run in real terminals:
${parts.join('\n')}

Here an idle agent is reminded after ${idleThreshold} and a person is alerted after ${escalationThreshold}, in place of minutes.

Dashboard: ${styleText('underline', link)}
Ctrl-C stops everything.
`;
}
