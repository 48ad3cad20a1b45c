// A loopback stand-in for Relaycast, the hosted service that a connected broker signs in to. It does just enough for a
// broker to start, spawn and deliver a direct message, and what it answers proves nothing about the real service.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type WebSocket, WebSocketServer } from 'ws';

export const RELAYCAST_ENV = { AGENT_RELAY_WORKSPACE_KEY: 'rk_live_demo', RELAY_NODE_TOKEN: 'nt_live_demo' };

type Answer = [status: number, body: object];
const ok = (data: unknown): Answer => [200, { ok: true, data }];
const refuse = (status: number, code: string): Answer => [status, { ok: false, error: { code, message: code } }];

class Relaycast {
  node?: WebSocket;
  #serial = 0;
  /** An agent's name stays taken until it is released with `delete_agent`. The broker's own may sign in again. */
  #taken = new Set<string>();
  #bound = new Map<string, { id: string; seq: number }>();
  #joined = new Map<string, Set<string>>();

  answer(method: string, url: string, me: string, body: Record<string, string>): Answer {
    const at = new Date().toISOString();
    const id = String(++this.#serial);
    const [, , kind, key = '', sub] = new URL(url, 'http://standin').pathname.split('/').map(decodeURIComponent);
    const { name = '', to = '' } = body;
    const route = `${method} ${url}`;

    if (route === 'POST /v1/agents') {
      if (this.#taken.has(name)) return refuse(409, 'agent_already_exists');
      if (name !== 'demo') this.#taken.add(name);
      return ok({ ...this.#agent(name), token: `at_live_${name}` });
    }
    if (route === 'POST /v1/agents/release') {
      if (body.delete_agent) this.#taken.delete(name);
      this.#bound.delete(name);
      this.#joined.delete(name);
      return ok({ invocation_id: id, action_name: 'release', input: body, status: 'completed', created_at: at });
    }
    if (method === 'POST' && kind === 'nodes' && sub === 'agents') {
      const { agent_name = '' } = body;
      this.#bound.set(agent_name, { id: `id_${agent_name}`, seq: 0 });
      const node = { node_id: 'node_demo', node_name: 'demo', node_kind: 'ws', node_role: 'broker' };
      const binding = { status: 'active', priority: 0, created_at: at, updated_at: at };
      return ok({ id, agent_id: `id_${agent_name}`, agent_name, ...node, ...binding });
    }
    if (route === 'GET /v1/agent') return ok(this.#agent(me));
    if (method === 'GET' && kind === 'agents' && this.#bound.has(key)) return ok(this.#agent(key));
    if (route === 'POST /v1/channels') return refuse(409, 'channel_already_exists');
    if (kind === 'channels' && sub === 'join') {
      this.#joined.set(me, (this.#joined.get(me) ?? new Set<string>()).add(key));
      return ok({ channel: key, agent_id: `id_${me}`, already_member: false });
    }
    if (kind === 'channels' && sub === 'members') {
      const members = [...this.#joined].filter(([, channels]) => channels.has(key));
      return ok(
        members.map(([agent]) => ({ agent_id: `id_${agent}`, agent_name: agent, role: 'member', joined_at: at })),
      );
    }
    const recipient = this.#bound.get(to);
    if (route === 'POST /v1/dm' && recipient) {
      const payload = { type: 'dm.received', data: { from_name: me, text: body.text } };
      const delivery = { delivery_id: `d${id}`, msg_id: id, seq: ++recipient.seq, mode: body.mode ?? 'wait', payload };
      this.node?.send(JSON.stringify({ type: 'deliver', v: 1, agent: to, agent_id: recipient.id, ...delivery }));
      const message = { id, agent_id: `id_${me}`, agent_name: me, text: body.text };
      return ok({ id, conversation_id: 'dm', from_agent_id: `id_${me}`, to, text: body.text, created_at: at, message });
    }
    return refuse(404, 'not_found');
  }

  onFrame({ type, id, name }: { type: string; id?: string; name: string }) {
    let data = {};
    if (type === 'agent.register') {
      const agentId = `id_${name}_${++this.#serial}`;
      this.#bound.set(name, { id: agentId, seq: 0 });
      data = { agent_id: agentId, name, token: `at_live_${name}` };
    }
    if (id) this.node?.send(JSON.stringify({ type: 'reply', v: 1, id, ok: true, data }));
  }

  #agent(name: string) {
    const at = new Date().toISOString();
    const channels = [...(this.#joined.get(name) ?? [])].map((id) => ({ id, name: id, role: 'member', joined_at: at }));
    const profile = { type: 'agent', status: 'online', persona: null, metadata: {}, created_at: at, last_seen: at };
    return { id: `id_${name}`, workspace_id: 'ws_demo', name, channels, ...profile };
  }
}

export async function startRelaycast() {
  const relaycast = new Relaycast();
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || '{}');
    const me = (request.headers.authorization ?? '').replace('Bearer at_live_', '');
    const [status, answer] = relaycast.answer(request.method ?? '', request.url ?? '', me, body);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  const sockets = new WebSocketServer({ server }).on('connection', (socket, request) => {
    socket.on('error', () => socket.terminate());
    if (!request.url?.startsWith('/v1/node/ws')) return;
    relaycast.node = socket;
    socket.on('message', (frame: Buffer) => relaycast.onFrame(JSON.parse(frame.toString())));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      server.close();
    },
  };
}
