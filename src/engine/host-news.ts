import type { Observation } from '../domain/observation.ts';
import type { HostNews } from '../domain/push.ts';
import type { Transaction } from '../policy/transaction.ts';
import { makeRoom } from './forgetting.ts';
import { noteHanded } from './offers.ts';
import { nameFor, takePush } from './pushes.ts';
import { agentNamed, type RelayState } from './state.ts';

/** Takes in the hooks that a host has gathered, as if each had come straight here. `listed` is the same poll's list. */
export function takeHostNews(tx: Transaction, state: RelayState, news: HostNews, listed: Observation[]): void {
  noteHanded(tx, news.handed);
  const running = listed.filter(({ process, sessionId }) => process === 'running' && sessionId !== undefined);
  const bySession = new Map(running.map(({ sessionId, name }) => [sessionId, name]));
  for (const hook of news.pushes) {
    const push = { ...hook, canReply: false };
    const name = bySession.get(push.sessionId) ?? nameFor(state, push);
    if (agentNamed(state, name) || bySession.has(push.sessionId) || makeRoom(tx, state))
      takePush(tx, state, name, push, 'host');
  }
}
