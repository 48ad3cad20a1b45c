import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../cli/package.ts';
import { relaySchema } from '../../src/config/schema.ts';
import { createMonitoringClient } from '../../src/relays/monitoring/index.ts';
import { startProgram } from './program.ts';
import { until } from './wait.ts';

export const HOST_TOKEN = 'host-token-for-the-tests';
/** CI installs tmux, so there its absence is a failure. */
export const hasTmux = Boolean(process.env.CI) || !spawnSync('tmux', ['-V']).error;
export const AGENT_SCRIPT = join(import.meta.dirname, 'host-agent.cjs');

/** The scripted agent under the name of a real CLI. */
export function installAgentAs(name: string, home: string) {
  const path = join(home, 'bin', name);
  mkdirSync(join(home, 'bin'), { recursive: true });
  writeFileSync(path, `#!${process.execPath}\n${readFileSync(AGENT_SCRIPT, 'utf8')}`, { mode: 0o755 });
  return path;
}

/** The arguments of each scripted agent started with this home. */
export function launchesIn(home: string): string[][] {
  const path = join(home, 'launches.jsonl');
  const lines = existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
  return lines.map((line) => JSON.parse(line));
}

/** `progress-tracker host` with a scratch home, in which its default tmux socket is too. */
export function runHost(folder: string, home: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const command = [process.execPath, join(PACKAGE_ROOT, 'bin/progress-tracker.js'), 'host', ...args];
  return startProgram(command, folder, { HOME: home, TMUX_TMPDIR: home, HOST_TOKEN, ...env });
}

/** The tracker's own client for a listening host. `seen` gathers what the polls have told of each agent. */
export function hostAt(url: string) {
  const client = createMonitoringClient(relaySchema.parse({ id: 'host', url, apiKey: HOST_TOKEN }), {
    fetch,
    timeoutMs: 60_000,
  });
  const seen = new Map();
  let cursor: unknown;

  async function poll() {
    const reply = await client.poll({ cursor, priority: [...seen.keys()], budget: 2, now: Date.now() });
    cursor = reply.cursor;
    for (const agent of reply.agents) {
      const before = seen.get(agent.name) ?? {};
      const lists = ['events', 'newLogLines', 'messages', 'heartbeats', 'notes'];
      const joined = lists.map((field) => [field, [...(before[field] ?? []), ...(agent[field] ?? [])]]);
      seen.set(agent.name, { ...before, unread: undefined, ...agent, ...Object.fromEntries(joined) });
    }
    return reply.agents;
  }

  const request = (path: string, body?: object) =>
    fetch(`${url}/api/monitoring${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${HOST_TOKEN}` },
      body: body && JSON.stringify(body),
    });

  return {
    url,
    client,
    seen,
    poll,
    request,
    logs: async (name: string, lines = 1000) => (await request(`/connections/${name}/logs?lines=${lines}`)).text(),
    /** Polls until the agent fits, and gives it. */
    agent: (name: string, fits = (agent) => agent.process === 'running' && agent.screen?.lines.includes('>')) =>
      until(async () => (await poll()) && fits(seen.get(name)) && seen.get(name), `${name} to fit ${fits}`),
    async order(name: string, text: string) {
      await client.type(name, text);
      await client.press(name, 'enter');
    },
  };
}

/** A listening host, with its client. */
export async function startHost(folder: string, home: string, args: string[] = []) {
  let program = runHost(folder, home, ['--port', '0', ...args]);
  const [url] = await program.printed(/http:\/\/127\.0\.0\.1:\d+/);
  return {
    ...hostAt(url),
    /** Kills it, runs `meanwhile`, and starts it again on the same port. */
    async restart(meanwhile = async () => {}) {
      await program.stop('SIGKILL');
      await meanwhile();
      program = runHost(folder, home, ['--port', new URL(url).port, ...args]);
      await program.printed(/Serving/);
    },
  };
}
