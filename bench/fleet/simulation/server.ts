import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SimulatedRelay } from './relay.ts';

const VERDICT = {
  condition: 'idle',
  confidence: 88,
  reason: 'It stopped after saying what it would do next.',
  evidence: [],
  recommendation: 'remind',
  safeToType: true,
  reminder: 'You said that you would update the remaining callers. Carry on with that.',
};

const MODEL_REPLY = {
  id: 'msg_1',
  type: 'message',
  role: 'assistant',
  content: [{ type: 'text', text: JSON.stringify(VERDICT) }],
  stop_reason: 'end_turn',
  usage: { input_tokens: 3000, output_tokens: 300 },
};

export interface Traffic {
  /** By agent. */
  modelCalls: Map<string, number>;
  /** The most requests that any one relay had open at once. */
  mostConnections: number;
}

export interface Outside {
  url: string;
  traffic: Traffic;
  close(): void;
}

/** All that the tracker talks to: each relay under `/<its id>`, a model under `/model` and a webhook at `/alerts`. */
export async function startOutside(relays: SimulatedRelay[], relayDelayMs: number): Promise<Outside> {
  const traffic: Traffic = { modelCalls: new Map(), mostConnections: 0 };
  const open = new Map<string, number>();

  async function answer(method: string, url: string, body: string): Promise<unknown> {
    const [, id = '', path = ''] = /^\/([^/?]+)(?:\/api\/monitoring)?([^?]*)/.exec(url) ?? [];
    if (id === 'alerts') return {};
    if (id === 'model') {
      const [agent = 'unknown'] = /\w+-agent-\d+/.exec(body) ?? [];
      traffic.modelCalls.set(agent, (traffic.modelCalls.get(agent) ?? 0) + 1);
      return MODEL_REPLY;
    }
    const connections = (open.get(id) ?? 0) + 1;
    open.set(id, connections);
    traffic.mostConnections = Math.max(traffic.mostConnections, connections);
    const reply = relays.find((relay) => relay.id === id)?.answer({ method, path, body });
    await sleep(relayDelayMs);
    open.set(id, (open.get(id) ?? 0) - 1);
    return reply;
  }

  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const reply = await answer(request.method ?? 'GET', request.url ?? '/', await text(request));
    if (reply === undefined) response.writeHead(404).end();
    else if (typeof reply === 'string') response.end(reply);
    else response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    traffic,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
