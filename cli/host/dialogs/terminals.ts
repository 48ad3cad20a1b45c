import type { Fleet } from '../fleet.ts';
import { Refusal } from '../refusal.ts';
import type { Terminals } from './screens.ts';

export function terminalsOf(fleet: Fleet): Terminals {
  return {
    look: ({ name, runId }) =>
      fleet.watcher.roster.get(name)?.runId === runId ? fleet.watcher.look(name) : Promise.resolve({}),
    async press(agent, key) {
      const backend = fleet.watcher.backendOf(agent.source);
      if (!backend) throw new Refusal('unsafe', 'it has no terminal');
      await backend.press(agent, key);
    },
    isHeld: ({ name }) => fleet.hooks.covers(fleet.watcher.roster.get(name)?.sessionId),
  };
}
