import * as z from 'zod';
import type { RelayConfig } from '../config/schema.ts';
import { createBrokerClient } from './broker/index.ts';
import { isMissingRoute, type Poll, type PollRequest, type RelayClient, RelayError } from './client.ts';
import type { ClientOptions } from './http.ts';
import { createMonitoringClient } from './monitoring/index.ts';

/** The kind that the relay turned out to be, around that kind's own cursor. */
const foundSchema = z.object({ type: z.enum(['agent-relay', 'monitoring']), cursor: z.unknown().optional() });

/** A client for one tick or one action. `options.cursor` is what the last poll returned. */
export function createRelayClient(relay: RelayConfig, options: ClientOptions): RelayClient {
  if (relay.type === 'agent-relay') return createBrokerClient(relay, options);
  if (relay.type === 'monitoring' || !relay.url) return createMonitoringClient(relay, options);
  return createDetectingClient(relay, options);
}

function createDetectingClient(relay: RelayConfig, options: ClientOptions): RelayClient {
  const clientFor = ({ type, cursor }: z.infer<typeof foundSchema>): RelayClient =>
    createRelayClient({ ...relay, type }, { ...options, cursor });
  const stored = foundSchema.safeParse(options.cursor).data;
  let current = stored && clientFor(stored);

  async function pollAs(type: Poll['type'], request: PollRequest): Promise<Poll> {
    const last = foundSchema.safeParse(request.cursor).data;
    const cursor = last?.type === type ? last.cursor : undefined;
    const result = await clientFor({ type, cursor }).poll({ ...request, cursor });
    const found = { type, cursor: result.cursor };
    current = clientFor(found);
    return { ...result, cursor: found };
  }

  /** Tries the kind it was last time, then the other: a host may have taken a broker's place at the same address. */
  async function poll(request: PollRequest): Promise<Poll> {
    const known = foundSchema.safeParse(request.cursor).data?.type;
    const first = known ?? 'agent-relay';
    try {
      return await pollAs(first, request);
    } catch (error) {
      if (isOutage(error) || (known && !isMissingRoute(error))) throw error;
      const other = first === 'agent-relay' ? 'monitoring' : 'agent-relay';
      return await pollAs(other, { ...request, budget: request.budget - 1 }).catch((second: unknown) => {
        if (!isMissingRoute(second)) throw second;
        if (!isMissingRoute(error)) throw error;
        throw new RelayError(
          'unsupported',
          `The address serves neither an Agent Relay broker nor the monitoring API. ${error.message}`,
        );
      });
    }
  }

  async function client(): Promise<RelayClient> {
    current ??= clientFor({ type: (await poll({ priority: [], budget: 0, now: Date.now() })).type });
    return current;
  }

  return {
    poll,
    look: async (agent) => (await client()).look(agent),
    type: async (agent, text) => (await client()).type(agent, text),
    press: async (agent, key) => (await client()).press(agent, key),
    message: async (agent, text) => (await client()).message(agent, text),
    deliver: async (agent, offer, send) => (await client()).deliver?.(agent, offer, send),
    answer: async (agent, answer) => (await client()).answer?.(agent, answer),
    whyNotLaunch: async (agent, launch) => (await client()).whyNotLaunch?.(agent, launch),
    fileText: async (agent, text) => (await client()).fileText?.(agent, text),
    judge: async (evidence) => (await client()).judge?.(evidence),
    stop: async (agent) => (await client()).stop(agent),
    start: async (agent, launch) => (await client()).start(agent, launch),
    get restart() {
      return current?.restart?.bind(current);
    },
  };
}

function isOutage(error: unknown): boolean {
  return !(error instanceof RelayError) || error.fault === 'network' || error.fault === 'timeout';
}
