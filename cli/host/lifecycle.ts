import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../src/domain/duration.ts';
import { familyOf } from '../../src/relays/broker/launch.ts';
import type { Launch } from '../../src/relays/client.ts';
import type { Outcome } from '../../src/relays/monitoring/protocol.ts';
import type { Agent, Backend } from './backends/backend.ts';
import type { Fleet } from './fleet.ts';
import { Refusal } from './refusal.ts';
import { isFolder } from './system/files.ts';
import { isInteractiveShell } from './system/processes.ts';

/** How long a process has to appear or to go. */
const SETTLE_MS = 10 * SECOND;

export type Action = 'start' | 'stop' | 'restart';

/** Answers once the list shows the outcome. One action at a time for an agent, so none is ever doubled. */
export async function act(fleet: Fleet, name: string, action: Action, launch: Launch): Promise<Outcome> {
  if (fleet.actions.has(name)) throw new Refusal('conflict', `${name} is being started or stopped already.`);
  const work = fleet.find(name).then((agent) => {
    const backend = fleet.watcher.backendOf(agent.source);
    if (!backend || backend.kind === 'terminal')
      throw new Refusal('conflict', `The host can only watch ${name}, not start or stop it.`);
    return action === 'stop' ? stop(fleet, backend, agent) : start(fleet, backend, agent, action, launch);
  });
  fleet.actions.set(name, work);
  try {
    const outcome = await work;
    fleet.settings.say(outcome.message ?? '');
    return outcome;
  } finally {
    fleet.actions.delete(name);
  }
}

async function stop(fleet: Fleet, backend: Backend, agent: Agent): Promise<Outcome> {
  await end(fleet, backend, agent, { intent: { to: 'stop', at: Date.now() } });
  return { success: true, message: `${agent.name} is stopped.` };
}

async function start(fleet: Fleet, backend: Backend, agent: Agent, action: Action, launch: Launch): Promise<Outcome> {
  const { name } = agent;
  const recipe = fleet.recipeOf(agent);
  if (action === 'start' && agent.process === 'running') throw new Refusal('conflict', `${name} is already running.`);
  if (!recipe) {
    throw new Refusal('conflict', `The host does not know how ${name} was started. Configure a "spawn" for it.`);
  }
  if (recipe.cwd?.startsWith('/') && !isFolder(recipe.cwd)) {
    throw new Refusal('conflict', `${name} could not be started again: its folder ${recipe.cwd} is gone.`);
  }
  if (launch.message && isInteractiveShell([...recipe.cli.split(' '), ...recipe.args])) {
    throw new Refusal('unsafe', `${name} is a shell, which would run the task as a command.`);
  }
  if (!fleet.watcher.roster.get(name)) fleet.watcher.roster.see(agent, agent.source, Date.now());
  await end(fleet, backend, agent, { intent: { to: 'start', at: Date.now() }, recipe });
  const taskCarried = await backend.start(name, recipe, launch);
  await settle(fleet, name, (now) => now.runId !== agent.runId, 'was launched but did not stay running');
  if (launch.resumeSessionId && familyOf(recipe.cli)) {
    fleet.watcher.roster.update(name, { sessionId: launch.resumeSessionId });
  }
  const rest = launch.message && !taskCarried ? ' The task could not go with the launch: send it as a message.' : '';
  return { success: true, message: `${name} is ${action}ed.${rest}`, taskCarried };
}

/** The intent is stored first, so that after a crash of the host the agent's end is still read rightly. */
async function end(fleet: Fleet, backend: Backend, agent: Agent, changes: Partial<Agent>): Promise<void> {
  const { roster } = fleet.watcher;
  roster.update(agent.name, changes);
  try {
    if (agent.process === 'running') await backend.stop(agent);
    await settle(fleet, agent.name, (now) => now.process !== 'running', 'would not stop');
  } catch (error) {
    if (roster.get(agent.name)?.process === 'running') roster.update(agent.name, { intent: undefined });
    throw error;
  }
}

async function settle(fleet: Fleet, name: string, isDone: (agent: Agent) => boolean, failure: string): Promise<void> {
  const deadline = Date.now() + SETTLE_MS;
  while (!isDone(await fleet.find(name))) {
    if (Date.now() > deadline) throw new Refusal('failed', `${name} ${failure}.`);
    await sleep(100);
  }
}
