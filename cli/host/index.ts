import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { oneLine, plural } from '../../src/domain/text.ts';
import { cliHomesOf } from '../cli-homes.ts';
import { findConfig, parseSource } from '../config-file.ts';
import { hookFolder } from '../hooks/script.ts';
import { announce } from '../local/running.ts';
import { stopRequested } from '../signals.ts';
import { parsePort, tokenFromEnvironment, UsageError } from '../usage.ts';
import { dial, linkOf, trackerOf } from './dial.ts';
import { type Host, startHost } from './host.ts';
import { judgeNamed } from './judge.ts';
import { listen } from './listen.ts';
import { SECRET_VARIABLES } from './secrets.ts';
import { chooseBackends, configuredAgents, defaultStateDir, type HostSettings } from './settings.ts';

const DEFAULT_PORT = '8790';

const HELP = `Usage: progress-tracker host [options]

Serves the monitoring API for the agents of the project in this folder: those of its Agent Relay broker, or else the
tmux panes here that run an agent CLI. Callers send HOST_TOKEN; without one set, the host makes one and prints it.

  --port N               Listen on 127.0.0.1:N (default ${DEFAULT_PORT}; with --connect, not at all)
  --connect URL          Dial out to the tracker, with HOST_TOKEN (the relay's apiKey) or TRACKER_TOKEN
  --relay ID             Which of the tracker's relays this is, when more than one could be
  --broker-state DIR     The broker's state folder (default .agentworkforce/relay)
  --tmux PATTERN         Watch the panes whose session, window or session:window fits; * is any text. Repeatable
  --tmux-socket SOCKET   The tmux server's socket, by name or path
  --config FILE          Where the "spawn" recipes of agents that it may start are (default progress-tracker.json)
  --allow-answers        Let a person answer the agents' dialogs from the dashboard, Slack, ntfy or the API
  --judge claude         Ask your own Claude Code, with no tools, where the rules are unsure and no model key is set
  --read-only            Never type to, start or stop an agent
  --recover-stale-locks  Move a stale .agent-lock to .cache/stale-locks/
  --state DIR            The host's own state (default under ~/.local/state/progress-tracker)`;

const OPTIONS = {
  port: { type: 'string' },
  connect: { type: 'string' },
  relay: { type: 'string' },
  'broker-state': { type: 'string' },
  tmux: { type: 'string', multiple: true },
  'tmux-socket': { type: 'string' },
  config: { type: 'string' },
  'allow-answers': { type: 'boolean', default: false },
  judge: { type: 'string' },
  'read-only': { type: 'boolean', default: false },
  'recover-stale-locks': { type: 'boolean', default: false },
  state: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

export async function run(args: string[]): Promise<number> {
  const flags = parseArgs({ args, options: OPTIONS }).values;
  if (flags.help) {
    console.log(HELP);
    return 0;
  }
  const link = flags.connect === undefined ? undefined : linkOf(flags.connect, flags.relay);
  const port = link && flags.port === undefined ? undefined : parsePort(flags.port ?? DEFAULT_PORT);
  const stopping = new AbortController();
  const stopped = stopRequested().then(() => stopping.abort());
  const givenToken = tokenFromEnvironment('HOST_TOKEN');
  const host = startHost(settingsOf(flags), givenToken);
  for (const name of SECRET_VARIABLES) host.fleet.secrets.add(process.env[name]?.trim());

  let server: Awaited<ReturnType<typeof listen>> | undefined;
  let withdraw: (() => void) | undefined;
  try {
    server = port === undefined ? undefined : await listen(host.api, port);
    withdraw = announce({
      command: 'host',
      tracker: link && { url: trackerOf(link.url), token: tokenFromEnvironment('TRACKER_TOKEN') },
      host: server && { url: server.url, token: host.token },
      relay: flags.relay,
    });
    if (server) say(`Serving the monitoring API on ${server.url}${flags['read-only'] ? ', read-only' : ''}`);
    if (server && !givenToken) say(`HOST_TOKEN is not set, so the token is ${host.token}`);
    await introduce(host);
    await (link ? dial(host.api, { ...link, signal: stopping.signal, say }) : stopped);
    return 0;
  } finally {
    withdraw?.();
    server?.close();
    await host.stop();
  }
}

function settingsOf(flags: Flags): HostSettings {
  if (flags['read-only'] && flags['recover-stale-locks']) {
    throw new UsageError('--recover-stale-locks moves a file, so it cannot go with --read-only.');
  }
  if (flags['read-only'] && flags['allow-answers']) {
    throw new UsageError('--allow-answers lets agents be acted on, so it cannot go with --read-only.');
  }
  const folder = process.cwd();
  const chosen = {
    brokerState: flags['broker-state'],
    tmuxPatterns: flags.tmux ?? [],
    tmuxSocket: flags['tmux-socket'],
  };
  const config = findConfig(flags.config);
  const agents = config ? parseSource(config, (text) => configuredAgents(text, flags.relay, process.env)) : {};
  if (agents === 'ambiguous') say(`Several relays in ${config?.name} have "spawn" recipes. Name one with --relay.`);
  return {
    folder,
    stateDir: resolve(flags.state ?? defaultStateDir(folder, chosen, homedir(), process.env)),
    cliHomes: cliHomesOf(homedir(), process.env),
    ...chooseBackends(folder, chosen),
    agents: agents === 'ambiguous' ? {} : agents,
    readOnly: flags['read-only'],
    allowAnswers: flags['allow-answers'],
    judge: judgeNamed(flags.judge),
    hookFolder: hookFolder(),
    recoverStaleLocks: flags['recover-stale-locks'],
    say,
  };
}

/** A back end that is down has been reported by the watcher. */
async function introduce({ fleet }: Host): Promise<void> {
  const running = (await fleet.list().catch(() => undefined))?.filter((agent) => agent.process === 'running');
  if (!running) return;
  const { broker, tmux } = fleet.settings;
  const places = [broker && 'the Agent Relay broker', tmux && 'tmux', 'the heartbeat file'].filter(Boolean).join(', ');
  if (running.length === 0) return say(`No agents yet. Watching for them in: ${places}.`);
  const names = running.slice(0, 20).map((agent) => agent.name);
  say(`Watching ${plural(running.length, 'agent')}: ${names.join(', ')}${names.length < running.length ? ', …' : ''}`);
}

function say(text: string): void {
  console.log(oneLine(text));
}
