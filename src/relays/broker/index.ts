import type { RelayConfig } from '../../config/schema.ts';
import { type Launch, type RelayClient, RelayError } from '../client.ts';
import type { ClientOptions } from '../http.ts';
import { BrokerApi, hasTerminal } from './api.ts';
import { commandLineFor, fitsArgument, launcherOf, promptOf, spawnRequestFor } from './launch.ts';
import { type Broker, look, poll, recipeFor } from './observe.ts';

const MAX_TYPED_TASK_CHARS = 12_000;

/** A client for an Agent Relay broker. It has no restart route, so the caller stops and starts. */
export function createBrokerClient(relay: RelayConfig, options: ClientOptions): RelayClient {
  const { url, apiKey, headers } = relay;
  if (!url) throw new RelayError('unsupported', 'A relay of type "agent-relay" needs a "url"');
  const api = new BrokerApi({ url, apiKey, headers }, options);
  const broker: Broker = { api, relay, timeoutMs: options.timeoutMs };
  // Remembered from the look that comes before any typing, so that no request stands between the two.
  const clis = new Map<string, string | undefined>();
  return {
    poll: (request) => poll(broker, request),
    async look(agent) {
      const seen = await look(broker, agent, options.cursor);
      clis.set(agent, seen.cli);
      return seen;
    },
    type: (agent, text) => api.type(agent, text, clis.get(agent)),
    press: (agent, key) => api.press(agent, key),
    message: (agent, text) => api.send(agent, text),
    stop: (agent) => api.release(agent),
    whyNotLaunch: (agent, launch) => Promise.resolve(whyNotLaunch(relay, agent, launch)),
    start: (agent, launch) => start(broker, agent, launch),
  };
}

async function start({ api, relay }: Broker, name: string, launch: Launch): Promise<{ messageCarried: boolean }> {
  const recipe = recipeFor(relay, name);
  if (!recipe) throw new RelayError('unsupported', `${name} has no "spawn" recipe in the configuration`);
  if (await isRunning(api, name)) throw new RelayError('rejected', `${name} is already running`);
  // A connected broker keeps the name of an agent that has exited until it is released.
  await api.release(name);
  await api.spawn(spawnRequestFor(name, recipe, launch));
  return { messageCarried: commandLineFor(recipe, launch).task === undefined };
}

function whyNotLaunch(relay: RelayConfig, name: string, launch: Launch): string | undefined {
  const recipe = recipeFor(relay, name);
  if (!recipe) return undefined;
  const [launcher, prompt = ''] = [launcherOf(recipe.cli), promptOf(recipe, launch)];
  if (launcher ? !fitsArgument(prompt) : prompt.length > MAX_TYPED_TASK_CHARS) {
    return 'its task is too long to pass whole through a broker alone. The host program can pass it';
  }
  const makesWorktree = recipe.args.some(
    (arg, at) => /^(?:-w|--worktree)$/.test(arg) && launcher && (recipe.args[at + 1] ?? '-').startsWith('-'),
  );
  return makesWorktree && launch.message
    ? 'its recipe would start it in a new, empty worktree. Name the worktree there, or run the host program'
    : undefined;
}

async function isRunning(api: BrokerApi, name: string): Promise<boolean> {
  const agent = (await api.list()).find((listed) => listed.name === name);
  return agent !== undefined && (!hasTerminal(agent) || typeof (await api.screen(name)) === 'object');
}
