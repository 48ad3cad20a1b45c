import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { SECOND } from '../../src/domain/duration.ts';
import { BrokerApi } from '../../src/relays/broker/api.ts';
import { tieToThisProcess } from '../serve/reaper.ts';

const START_TIMEOUT_MS = 60 * SECOND;
const STOP_TIMEOUT_MS = 10 * SECOND;
const KEPT_OUTPUT_CHARS = 2000;

export interface BrokerOptions {
  binary: string;
  /** A scratch folder, which becomes the home and working folder of the broker and its agents. */
  home: string;
  stateDir: string;
  apiKey: string;
  /** Any free one, if absent. */
  port?: number;
  /** The hosted service to sign in to. Without one the broker runs local-only. */
  relaycastUrl?: string;
  /** Added to an otherwise empty environment, which the agents inherit. */
  env?: Record<string, string>;
  /** Who the broker and its agents run as, if not this process's user. */
  user?: { uid: number; gid: number };
}

export interface BrokerProcess {
  url: string;
  api: BrokerApi;
  /** Ends the broker and its agents. */
  stop: () => Promise<void>;
}

/** Starts a real broker on loopback, with telemetry off, and waits until its API answers. */
export async function launchBroker(options: BrokerOptions): Promise<BrokerProcess> {
  const connectionFile = join(options.stateDir, 'connection.json');
  await rm(connectionFile, { force: true });
  const args = ['init', '--persist', '--state-dir', options.stateDir, '--instance-name', 'demo'];
  args.push('--api-port', String(options.port ?? 0), ...(options.relaycastUrl ? [] : ['--local-only']));
  // Detached, or its agents' terminals would take the size of ours, which may have none.
  const settings = { cwd: options.home, env: environmentFor(options), detached: true, ...options.user };
  const child = spawn(options.binary, args, settings);
  let output = '';
  const keep = (chunk: Buffer): void => {
    output = (output + chunk.toString()).slice(-KEPT_OUTPUT_CHARS);
  };
  child.stdout.on('data', keep);
  child.stderr.on('data', keep);
  await once(child, 'spawn');
  tieToThisProcess(child);

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (isAlive(child) && Date.now() < deadline) {
    const ready = await connect(connectionFile, options.apiKey).catch(() => undefined);
    if (ready) return { ...ready, stop: () => end(child) };
    await sleep(100);
  }
  await end(child);
  throw new Error(`The Agent Relay broker did not start. Its last output:\n${output}`);
}

function environmentFor({ home, apiKey, relaycastUrl, env }: BrokerOptions): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    HOME: home,
    TERM: 'xterm-256color',
    AGENT_RELAY_TELEMETRY_DISABLED: '1',
    DO_NOT_TRACK: '1',
    RELAY_BROKER_API_KEY: apiKey,
    RELAY_INJECT_RATE_MS: '0',
    // A local-only broker sends nothing there; setting it only keeps the hosted default out of reach.
    RELAYCAST_BASE_URL: relaycastUrl ?? 'http://127.0.0.1:3890',
    ...env,
  };
}

async function connect(connectionFile: string, apiKey: string): Promise<{ url: string; api: BrokerApi }> {
  const { url } = z.object({ url: z.string() }).parse(JSON.parse(await readFile(connectionFile, 'utf8')));
  const api = new BrokerApi({ url, apiKey }, { fetch, timeoutMs: 10 * SECOND });
  await api.list();
  return { url, api };
}

function isAlive(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

async function end(child: ChildProcess): Promise<void> {
  if (!isAlive(child)) return;
  const exited = once(child, 'exit');
  const impatience = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
  // The broker waits for its standard input to close before it exits.
  child.stdin?.end();
  child.kill('SIGTERM');
  await exited;
  clearTimeout(impatience);
}
