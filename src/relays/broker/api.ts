import * as z from 'zod';
import { SECOND } from '../../domain/duration.ts';
import { maybe } from '../../domain/json.ts';
import type { Screen } from '../../domain/observation.ts';
import { isTooSmall, renderScreen } from '../../reading/terminal/render.ts';
import { type Key, RelayError, ROWS_CLEARED } from '../client.ts';
import { type ClientOptions, pathSegment, RelayHttp } from '../http.ts';
import { familyOf, type SpawnRequest } from './launch.ts';

const MAX_SCREEN_SIDE = 1000;
/** The broker keeps 1000 events, and each may hold a whole message. */
const MAX_REPLAY_BYTES = 16 * 1024 * 1024;
/** A connected broker waits up to 20 s for its hosted service before it answers these. */
const HOSTED_TIMEOUT_MS = 25 * SECOND;
/** In connected mode a sender that names one of the broker's agents would post as that agent. */
const SENDER = 'progress-tracker';

const KEYS: Record<Key, string> = { enter: '\r', escape: '\x1b', clear: `\x0b${'\x15'.repeat(ROWS_CLEARED)}` };

const agentSchema = z.object({
  name: z.string().min(1),
  cli: maybe(z.string()),
  sessionId: maybe(z.string()),
  generation: maybe(z.string()),
  pid: maybe(z.number()),
  workerPid: maybe(z.number()),
  runtime: maybe(z.string()),
  context_budget_pct: maybe(z.number()),
});
export type BrokerAgent = z.infer<typeof agentSchema>;

const eventSchema = z.object({
  seq: z.number(),
  kind: z.string(),
  name: maybe(z.string()),
  reason: maybe(z.string()),
  event_id: maybe(z.string()),
  generation: maybe(z.string()),
  from: maybe(z.string()),
  target: maybe(z.string()),
  body: maybe(z.string()),
});
export type BrokerEvent = z.infer<typeof eventSchema>;

const listSchema = z.object({ agents: z.array(agentSchema) });
const replaySchema = z.object({ events: z.array(maybe(eventSchema)) });
const side = z.number().int().min(1).max(MAX_SCREEN_SIDE);
const snapshotSchema = z.object({ rows: side, cols: side, screen: z.string(), format: maybe(z.string()) });
const deliverySchema = z.object({ mode: z.string() });
const doneSchema = z.object({});

export interface BrokerAddress {
  url: string;
  apiKey?: string;
  headers?: Record<string, string>;
}

/** The broker's own HTTP routes, one method each. Runs in the Worker and in Node. */
export class BrokerApi {
  readonly #http: RelayHttp;
  readonly #slowMs: number;

  constructor({ url, apiKey, headers }: BrokerAddress, options: ClientOptions) {
    this.#http = new RelayHttp({ url, headers: { ...(apiKey && { 'X-API-Key': apiKey }), ...headers } }, options);
    this.#slowMs = Math.max(options.timeoutMs, HOSTED_TIMEOUT_MS);
  }

  async list(): Promise<BrokerAgent[]> {
    return (await this.#http.json('/api/spawned', listSchema)).agents;
  }

  /** The events numbered above `seq`, oldest first. */
  async eventsAfter(seq: number): Promise<BrokerEvent[]> {
    const path = `/api/events/replay?sinceSeq=${seq}`;
    const { events } = await this.#http.json(path, replaySchema, { maxBytes: MAX_REPLAY_BYTES });
    return events.filter((event) => event !== undefined);
  }

  /** The visible screen with its styles. `dead`: still listed, but its process has ended. `unknown`: not listed. */
  async screen(name: string): Promise<Screen | 'dead' | 'unknown'> {
    const reply = await this.#http.send(`/api/spawned/${pathSegment(name)}/snapshot?format=ansi`);
    if (reply.status === 503 && reply.text.includes('worker_disappeared')) return 'dead';
    if (reply.status === 404 && reply.text.includes('agent_not_found')) return 'unknown';
    const { rows, cols, screen, format } = this.#http.parse(reply, snapshotSchema);
    if (isTooSmall({ cols, rows })) {
      const advice = 'Enlarge it, or start the broker in a larger terminal or in none';
      throw new RelayError('bad_reply', `An agent's terminal is ${cols} by ${rows}, too small to read. ${advice}`);
    }
    if (format !== 'ansi') return { cols, lines: screen.split('\n', rows).map((line) => line.trimEnd()) };
    const rendered = await renderScreen(decodeBase64(screen), { cols, rows });
    // The broker keeps inverse video but drops the dim style, so finding none says nothing about the real screen.
    return rendered.dim?.length ? rendered : { ...rendered, dim: undefined };
  }

  /** The broker holds messages back while a person drives the terminal. */
  async isDrivenByHand(name: string): Promise<boolean> {
    const reply = await this.#http.send(`/api/spawned/${pathSegment(name)}/delivery-mode`);
    return reply.status !== 404 && this.#http.parse(reply, deliverySchema).mode === 'manual_flush';
  }

  /** Bytes into the terminal, with nothing added. */
  async input(name: string, data: string): Promise<void> {
    await this.#http.json(`/api/input/${pathSegment(name)}`, doneSchema, { method: 'POST', body: { data } });
  }

  /**
   * Text into the input box of `cli`. Claude and Codex get it as a paste: should a dialog open just before it lands,
   * Codex would take its letters for the dialog's shortcuts, and approve the command.
   */
  type(name: string, text: string, cli = ''): Promise<void> {
    return this.input(name, familyOf(cli) ? `\x1b[200~${text.replaceAll('\x1b', '')}\x1b[201~` : text);
  }

  press(name: string, key: Key): Promise<void> {
    return this.input(name, KEYS[key]);
  }

  /** Only for an agent with no terminal: in one, the broker goes on pressing Enter for a minute. */
  send(name: string, text: string): Promise<void> {
    return this.#change('POST', '/api/send', { to: name, from: SENDER, text });
  }

  /** The plain form, which every version takes, frees the name too. Succeeds for an unknown name. */
  release(name: string): Promise<void> {
    return this.#change('DELETE', `/api/spawned/${pathSegment(name)}`, { reason: 'Stopped by Progress Tracker' });
  }

  /** Success means that the process was launched, not that it lives. */
  spawn(request: SpawnRequest): Promise<void> {
    return this.#change('POST', '/api/spawn', request);
  }

  async #change(method: 'POST' | 'DELETE', path: string, body: object): Promise<void> {
    await this.#http.json(path, doneSchema, { method, body, timeoutMs: this.#slowMs });
  }
}

/** Differs for each process that has held the name. */
export function runIdOf(agent: BrokerAgent): string | undefined {
  return agent.generation ?? agent.workerPid?.toString();
}

export function hasTerminal(agent: BrokerAgent): boolean {
  return (agent.runtime ?? 'pty') === 'pty';
}

function decodeBase64(text: string): Uint8Array {
  try {
    return Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  } catch {
    throw new RelayError('bad_reply', "The broker's snapshot is not base64");
  }
}
