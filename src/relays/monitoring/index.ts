import * as z from 'zod';
import type { RelayConfig } from '../../config/schema.ts';
import { agentConfigFor } from '../../config/thresholds.ts';
import { SECOND } from '../../domain/duration.ts';
import { parseJson } from '../../domain/json.ts';
import { JUDGE_TIMEOUT, type Judgement, judgementSchema } from '../../domain/judgement.ts';
import { type Observation, observationSchema } from '../../domain/observation.ts';
import type { Answer } from '../../domain/pending.ts';
import type { HostNews, Offer } from '../../domain/push.ts';
import type { AnswerResult } from '../../policy/dialogs.ts';
import {
  isMissingRoute,
  type Key,
  type Launch,
  type Poll,
  type PollRequest,
  type RelayClient,
  RelayError,
} from '../client.ts';
import { type ClientOptions, pathSegment, RelayHttp } from '../http.ts';
import { withoutOldExits } from './exits.ts';
import { observeAll, observeOne } from './observe.ts';
import {
  answerReplySchema,
  deliverReplySchema,
  FIRST_MAX_TASK_CHARS,
  fileReplySchema,
  MAX_POLL_BYTES,
  MAX_TYPED_CHARS,
  outcomeSchema,
  pollReplySchema,
  textBody,
} from './protocol.ts';
import { BASE_PATH, type Listing, listConnections, type Spelling, spellingSchema } from './spellings.ts';

/** The address of a relay that is reached through a host's link. */
const LINK_URL = 'http://host';
/** A server answers only once the process has been stopped or started. */
const ACTION_TIMEOUT_MS = 30 * SECOND;
/** The host's reckoning of a batch's size is close, not exact. */
const MAX_POLL_REPLY_BYTES = 1.05 * MAX_POLL_BYTES;

const cursorSchema = z.object({
  spelling: spellingSchema,
  host: z.unknown().optional(),
  /** The runs that the last poll found to have exited. */
  exits: z.array(z.number()).default([]),
});

interface Reading {
  agents: Observation[];
  /** The host's own cursor. */
  host?: unknown;
  news?: HostNews;
  judge?: string;
}

export function createMonitoringClient(relay: RelayConfig, options: ClientOptions): RelayClient {
  return new MonitoringClient(relay, options);
}

class MonitoringClient implements RelayClient {
  readonly #relay: RelayConfig;
  readonly #http: RelayHttp;
  readonly #timeoutMs: number;
  #spelling: Spelling | undefined;

  constructor(relay: RelayConfig, options: ClientOptions) {
    const headers = { ...(relay.apiKey && { Authorization: `Bearer ${relay.apiKey}` }), ...relay.headers };
    this.#relay = relay;
    this.#http = new RelayHttp({ url: relay.url ?? LINK_URL, headers }, options);
    this.#timeoutMs = options.timeoutMs;
    this.#spelling = relay.url ? cursorSchema.safeParse(options.cursor).data?.spelling : 'host';
  }

  async poll(request: PollRequest): Promise<Poll> {
    const last = cursorSchema.safeParse(request.cursor).data;
    this.#spelling = last?.spelling ?? this.#spelling;
    const { agents, host, news, judge } = await this.#read(request, last?.host);
    const { news: current, exits } = withoutOldExits(agents, last?.exits ?? [], request.priority);
    return { type: 'monitoring', agents: current, news, judge, cursor: { spelling: this.#spelling, host, exits } };
  }

  async look(agent: string): Promise<Observation> {
    const listing = this.#spelling === 'host' ? undefined : await this.#list();
    if (listing && listing.spelling !== 'host') return observeOne(this.#http, listing, agent);
    return this.#http.json(agentPath('host', agent), observationSchema);
  }

  type(agent: string, text: string): Promise<void> {
    return this.#useKeyboard(agent, 'type', textBody(text));
  }

  press(agent: string, key: Key): Promise<void> {
    return this.#useKeyboard(agent, 'key', { key });
  }

  async message(agent: string, text: string): Promise<void> {
    try {
      const spelling = await this.#knownSpelling();
      await this.#post(`${agentPath(spelling, agent)}/message`, spelling === 'host' ? textBody(text) : { text });
    } catch (error) {
      if (!isMissingRoute(error)) throw error;
      // Servers answer 404 both for an agent they do not know and for a route they do not have.
      const isListed = (await this.#list()).connections.some((each) => each.name === agent);
      throw isListed ? new RelayError('unsupported', 'The relay has no route for messages') : error;
    }
  }

  async deliver(agent: string, offer: Offer, send: boolean): Promise<string | undefined> {
    return (await this.#askHost(agent, 'deliver', { offer, send }, deliverReplySchema))?.via;
  }

  answer(agent: string, answer: Answer): Promise<AnswerResult | undefined> {
    return this.#askHost(agent, 'answer', answer, answerReplySchema);
  }

  judge(evidence: string): Promise<Judgement> {
    const request = { method: 'POST', body: { evidence }, timeoutMs: JUDGE_TIMEOUT } as const;
    return this.#http.json(`${BASE_PATH.host}/judge`, judgementSchema, request);
  }

  async stop(agent: string): Promise<void> {
    try {
      await this.#act(agent, 'stop');
    } catch (error) {
      const isRefusal = isMissingRoute(error) || (error instanceof RelayError && error.fault === 'rejected');
      if (!isRefusal || (await this.#list()).connections.some((each) => each.name === agent && !each.closing)) {
        throw error;
      }
    }
  }

  async whyNotLaunch(_: string, { message = '', resumeSessionId }: Launch): Promise<string | undefined> {
    if (message.length <= MAX_TYPED_CHARS) return undefined;
    const { spelling, maxTaskChars } = await this.#list();
    // An older host may leave the task to be typed, and says so only once the agent has been stopped.
    const limit = maxTaskChars ?? (resumeSessionId ? FIRST_MAX_TASK_CHARS : MAX_TYPED_CHARS);
    if (spelling !== 'host' || message.length <= limit) return undefined;
    return `its host cannot pass a task of ${message.length} characters whole${maxTaskChars ? '' : '. Upgrade the host'}`;
  }

  async fileText(agent: string, text: string): Promise<string | undefined> {
    return (await this.#askHost(agent, 'file', { text }, fileReplySchema))?.line;
  }

  start(agent: string, launch: Launch): Promise<{ messageCarried: boolean }> {
    return this.#act(agent, 'start', launch);
  }

  restart(agent: string, launch: Launch): Promise<{ messageCarried: boolean }> {
    return this.#act(agent, 'restart', launch);
  }

  async #read(request: PollRequest, hostCursor: unknown): Promise<Reading> {
    let { budget } = request;
    if (this.#spelling === 'host') {
      try {
        return await this.#pollHost(request, hostCursor);
      } catch (error) {
        // Another server may have taken the host's place.
        if (!isMissingRoute(error)) throw error;
        budget--;
      }
    }
    const listing = await this.#list();
    if (listing.spelling === 'host') return this.#pollHost(request, hostCursor);
    return { agents: await observeAll(this.#http, listing, { ...request, budget }, this.#timeoutMs) };
  }

  async #pollHost({ priority, now, hooks }: PollRequest, cursor: unknown): Promise<Reading> {
    const request = { method: 'POST', body: { cursor, priority, now, hooks }, maxBytes: MAX_POLL_REPLY_BYTES } as const;
    const reply = await this.#http.json(`${BASE_PATH.host}/poll`, pollReplySchema, request);
    return { agents: reply.agents, host: reply.cursor, news: reply.news, judge: reply.judge };
  }

  async #act(
    agent: string,
    action: 'start' | 'stop' | 'restart',
    launch?: Launch,
  ): Promise<{ messageCarried: boolean }> {
    const spelling = await this.#knownSpelling();
    const post = (route: string, body: object): Promise<unknown> =>
      this.#post(`${agentPath(spelling, agent)}/${route}`, body, Math.max(this.#timeoutMs, ACTION_TIMEOUT_MS));
    if (spelling === 'host') {
      const task = launch?.message;
      const reply = await post('action', { action, task, resumeSessionId: launch?.resumeSessionId });
      return { messageCarried: outcomeSchema.safeParse(reply).data?.taskCarried ?? false };
    }
    const { spawn, task: configuredTask } = agentConfigFor(this.#relay, agent);
    const command = action === 'start' && spawn ? { command: spawn.cli, args: spawn.args } : {};
    if (spelling === 'older') {
      await post(action, command);
      return { messageCarried: false };
    }
    const task = launch && (launch.message ?? spawn?.task ?? configuredTask);
    await post('action', { action, ...command, task });
    return { messageCarried: true };
  }

  async #useKeyboard(agent: string, route: 'type' | 'key', body: object): Promise<void> {
    if ((await this.#knownSpelling()) !== 'host') throw new RelayError('unsupported', 'The relay takes no raw input');
    await this.#post(`${agentPath('host', agent)}/${route}`, body);
  }

  /** Undefined where the server is no host, or a host from before the route. */
  async #askHost<Reply>(
    agent: string,
    route: string,
    body: object,
    schema: z.ZodType<Reply>,
  ): Promise<Reply | undefined> {
    if ((await this.#knownSpelling()) !== 'host') return undefined;
    try {
      return await this.#http.json(`${agentPath('host', agent)}/${route}`, schema, { method: 'POST', body });
    } catch (error) {
      if (isMissingRoute(error)) return undefined;
      throw error;
    }
  }

  /** Any success will do, with or without a body. */
  async #post(path: string, body: object, timeoutMs = this.#timeoutMs): Promise<unknown> {
    return parseJson(await this.#http.text(path, { method: 'POST', body, timeoutMs }));
  }

  async #knownSpelling(): Promise<Spelling> {
    return this.#spelling ?? (await this.#list()).spelling;
  }

  async #list(): Promise<Listing> {
    const listing = await listConnections(this.#http, this.#spelling);
    this.#spelling = listing.spelling;
    return listing;
  }
}

function agentPath(spelling: Spelling, agent: string): string {
  return `${BASE_PATH[spelling]}/agents/${pathSegment(agent)}`;
}
