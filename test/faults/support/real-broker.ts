import { recipeOf } from '../../../cli/demo/cast.ts';
import type { RelayStatus } from '../../../src/domain/views.ts';
import { startBroker } from '../../support/broker.ts';
import { TASK } from './team.ts';

export const REAL_AGENTS = ['Api', 'Billing'];

/** For agents that work in real time, which a busy machine may not give them. */
export const REAL_TIME = {
  idleThreshold: '10m',
  escalationThreshold: '20m',
  responseTimeout: '20m',
  restartGrace: '10m',
};

/** The real broker with healthy agents. They die when it is restarted, and only the tracker brings them back. */
export async function startRealBroker() {
  const broker = await startBroker();
  const spawn = recipeOf({ role: 'healthy', task: TASK });
  for (const name of REAL_AGENTS) await broker.spawn({ name, ...spawn });
  const { url, apiKey } = broker;
  const agents = { '*': { task: TASK, spawn, ...REAL_TIME } };
  return {
    broker,
    config: { id: 'real', url, apiKey, agents },
    /** Whether every agent is at work and the tracker sees it, with nothing left open. */
    async isSettled(status: () => Promise<RelayStatus[]>) {
      // The broker is asked first: the tracker may not have noticed the deaths yet.
      if ((await broker.call('/api/spawned')).agents.length < REAL_AGENTS.length) return false;
      const relays = await status();
      const relay = relays.find(({ id }) => id === 'real');
      const working = relay.agents.filter(({ status, lastActivity }) => status === 'working' && lastActivity);
      return relay.reachable && working.length === REAL_AGENTS.length && relay.incidents.length === 0;
    },
  };
}
