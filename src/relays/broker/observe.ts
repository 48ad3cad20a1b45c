import type { RelayConfig, SpawnRecipe } from '../../config/schema.ts';
import { agentConfigFor } from '../../config/thresholds.ts';
import type { Abilities, Observation, Screen } from '../../domain/observation.ts';
import type { Poll, PollRequest } from '../client.ts';
import { readEach } from '../http.ts';
import { type BrokerAgent, type BrokerApi, hasTerminal, runIdOf } from './api.ts';
import { changedAgents, type Ending, messagesOf, readNews } from './events.ts';
import { familyOf } from './launch.ts';

export interface Broker {
  api: BrokerApi;
  relay: RelayConfig;
  timeoutMs: number;
}

type Snapshot = Screen | 'dead' | 'unknown';

/** The list is read before the events, so that an agent missing from it has its ending among them. */
export async function poll({ api, relay, timeoutMs }: Broker, request: PollRequest): Promise<Poll> {
  const listed = new Map((await api.list()).map((agent) => [agent.name, agent]));
  const news = await readNews(api, request.cursor);

  // 9.1.6 goes on listing a dead agent until its screen is asked for, so one said to have ended is read first.
  const places = new Map(request.priority.map((name, place) => [name, place]));
  const rank = (name: string): number => (news.endings.has(name) ? -2 : (places.get(name) ?? -1));
  const toRead = [...listed.values()]
    .filter(hasTerminal)
    .map((agent) => agent.name)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, Math.max(0, request.budget - 1 - news.requests));
  const snapshots = await readScreens(api, toRead, timeoutMs);

  const knownToHaveEnded = news.isHistory ? request.priority.filter((name) => news.endings.has(name)) : [];
  const names = new Set([...listed.keys(), ...changedAgents(news), ...knownToHaveEnded]);
  const agents = [...names].map((name): Observation => {
    const agent = listed.get(name);
    const ending = news.endings.get(name);
    const messages = messagesOf(news, name, request.now);
    const seen: Observation = agent
      ? observeListed(relay, agent, snapshots.get(name), ending)
      : ending
        ? observeGone(relay, name, ending)
        : { name, process: 'running', unread: true };
    return messages.length > 0 ? { ...seen, messages } : seen;
  });
  return { type: 'agent-relay', agents, cursor: news.cursor };
}

/** The screen is read last, so that it is as fresh as can be when the caller decides whether to type. */
export async function look({ api, relay }: Broker, name: string, cursor: unknown): Promise<Observation> {
  const agent = (await api.list()).find((listed) => listed.name === name);
  if (agent && !hasTerminal(agent)) return observeListed(relay, agent);
  if (agent) {
    const personAttached = await api.isDrivenByHand(name);
    const snapshot = await api.screen(name);
    if (typeof snapshot === 'object') return { ...observeListed(relay, agent, snapshot), personAttached };
  }
  const { endings } = await readNews(api, cursor);
  return observeGone(relay, name, endings.get(name) ?? 'exited');
}

/** The operator's recipe for starting this agent. The broker never tells its own. */
export function recipeFor(relay: RelayConfig, name: string): SpawnRecipe | undefined {
  const { spawn, task } = agentConfigFor(relay, name);
  return spawn && { ...spawn, task: spawn.task ?? task };
}

async function readScreens(api: BrokerApi, names: string[], timeoutMs: number): Promise<Map<string, Snapshot>> {
  const snapshots = new Map<string, Snapshot>();
  const failures: unknown[] = [];
  await readEach(names, timeoutMs, async (name) => {
    try {
      snapshots.set(name, await api.screen(name));
    } catch (error) {
      failures.push(error);
    }
  });
  // With no screen at all the tracker is blind, which a person must hear of.
  if (snapshots.size === 0 && failures.length > 1) throw failures[0];
  return snapshots;
}

function observeListed(relay: RelayConfig, agent: BrokerAgent, snapshot?: Snapshot, ending?: Ending): Observation {
  const { name, cli, sessionId } = agent;
  const identity = { runId: runIdOf(agent), sessionId, cli };
  // An agent that vanished without a word may have just been released: the next poll's events will say.
  if (snapshot === 'dead' || (snapshot === 'unknown' && ending)) {
    return { ...observeGone(relay, name, ending ?? 'exited'), ...identity };
  }
  return {
    name,
    process: 'running',
    ...identity,
    can: { type: hasTerminal(agent), message: !hasTerminal(agent), stop: true, ...startAbilities(relay, name) },
    contextPercentLeft: agent.context_budget_pct,
    ...(typeof snapshot === 'object' ? { screen: snapshot } : { unread: true }),
  };
}

function observeGone(relay: RelayConfig, name: string, ending: Ending): Observation {
  return { name, process: ending, can: { type: false, message: false, stop: true, ...startAbilities(relay, name) } };
}

function startAbilities(relay: RelayConfig, name: string): Pick<Abilities, 'start' | 'resume'> {
  const recipe = recipeFor(relay, name);
  return { start: recipe !== undefined, resume: recipe !== undefined && familyOf(recipe.cli) !== undefined };
}
