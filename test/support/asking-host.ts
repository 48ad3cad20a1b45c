import { pendingFor } from '../../src/domain/dialog.ts';
import { BASE_PATH } from '../../src/relays/monitoring/spellings.ts';
import { startServer } from './loopback.ts';

/** A host on loopback with one agent, Release, which asks for permission when told to. It keeps every answer sent. */
export async function startAskingHost() {
  const answers = [];
  let pending = null;
  let events = [];
  const server = await startServer(({ path, body }) => {
    if (path.endsWith('/connections')) return { connections: [], host_protocol: 1 };
    if (path === `${BASE_PATH.host}/poll`) {
      const place = { cwd: '/srv/app', branch: 'main' };
      const agent = { name: 'Release', process: 'running', cli: 'claude', place, pending, events };
      events = [];
      return { agents: [agent], cursor: 1 };
    }
    answers.push(JSON.parse(body));
    pending = null;
    return { outcome: 'sent', detail: 'to its hook' };
  });
  return {
    ...server,
    answers,
    config: {
      relayServers: [{ id: 'main', type: 'monitoring', url: server.url }],
      pollInterval: '1s',
      idleThreshold: '1s',
    },
    ask(id, text) {
      pending = pendingFor(id, { kind: 'permission', text }, true);
      events = [{ kind: 'dialog', question: false, text }];
    },
  };
}
