import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SpawnRecipe } from '../../src/config/schema.ts';
import { MINUTE, SECOND } from '../../src/domain/duration.ts';
import { errorMessage } from '../../src/domain/text.ts';
import { familyOf, fitsArgument, launcherOf, promptOf } from '../../src/relays/broker/launch.ts';
import type { Launch } from '../../src/relays/client.ts';
import type { Outcome } from '../../src/relays/monitoring/protocol.ts';
import type { Agent, Backend } from './backends/backend.ts';
import { programWords } from './backends/tmux-commands.ts';
import type { Fleet } from './fleet.ts';
import { fileTask } from './private-files.ts';
import { Refusal } from './refusal.ts';
import { isFolder } from './system/files.ts';
import { isInteractiveShell } from './system/processes.ts';
import { findProgram } from './system/run.ts';

/** How long a process has to appear or to go. */
const SETTLE_MS = 10 * SECOND;
/** A restart that was cut off longer ago than this is left for the tracker or a person to ask for again. */
const FINISH_WITHIN_MS = 30 * MINUTE;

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
    const intent = fleet.watcher.roster.get(name)?.intent;
    if (intent?.launch) fleet.watcher.roster.update(name, { intent: { ...intent, launch: undefined } });
    fleet.actions.delete(name);
  }
}

/** Starts the agents that an earlier host stopped for a restart and did not live to start, each with its handoff. */
export async function finishRestarts(fleet: Fleet): Promise<void> {
  const { roster } = fleet.watcher;
  const finish = async ({ name, intent }: Agent): Promise<void> => {
    if (!intent?.launch || fleet.settings.readOnly || Date.now() - intent.at > FINISH_WITHIN_MS) return;
    await act(fleet, name, 'start', intent.launch).catch((error: unknown) => {
      if (roster.get(name)?.process === 'running') roster.update(name, { intent: undefined });
      else fleet.settings.say(`The restart of ${name} could not be finished. ${errorMessage(error)}`);
    });
  };
  await Promise.all(roster.all().map(finish));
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
  const obstacle = whyNotRun(recipe, agent, fleet.settings.folder) ?? (await backend.whyNotStart?.(agent));
  if (obstacle)
    throw new Refusal('conflict', `${name} was left as it is, as it could not be started again: ${obstacle}.`);
  if (launch.message && isInteractiveShell([...recipe.cli.split(' '), ...recipe.args])) {
    throw new Refusal('unsafe', `${name} is a shell, which would run the task as a command.`);
  }
  if (!fleet.watcher.roster.get(name)) fleet.watcher.roster.see(agent, agent.source, Date.now());
  const fitted = fitToArguments(recipe, launch, fleet.settings.stateDir);
  await end(fleet, backend, agent, { intent: { to: 'start', at: Date.now(), launch }, recipe });
  const taskCarried = await backend.start(name, fitted.recipe, fitted.launch, agent.path);
  await settle(fleet, name, (now) => now.runId !== agent.runId, 'was launched but did not stay running');
  if (launch.resumeSessionId && familyOf(recipe.cli)) {
    fleet.watcher.roster.update(name, { sessionId: launch.resumeSessionId });
  }
  const rest = !taskCarried ? ' The task could not go with the launch: send it as a message.' : '';
  return { success: true, message: `${name} is ${action}ed.${rest}`, taskCarried };
}

function whyNotRun({ cli, cwd }: SpawnRecipe, { path, source }: Agent, project: string): string | undefined {
  if (cwd?.startsWith('/') && !isFolder(cwd)) return `its folder ${cwd} is gone`;
  // A broker's `cli` may name a model, and its PATH is known only from an agent that it has run.
  const isBrokers = source === 'agent-relay';
  const [program = ''] = isBrokers ? cli.split(/[ :]/) : programWords(cli);
  if (isBrokers && path === undefined && !program.includes('/')) return undefined;
  if (findProgram(program, path ?? process.env.PATH ?? '', resolve(project, cwd ?? '.'))) return undefined;
  return program.includes('/') ? `there is no program at ${program}` : `${program} is not on its PATH`;
}

/** A prompt that is more than an argument holds goes in a file, which the argument names. */
function fitToArguments(
  recipe: SpawnRecipe,
  launch: Launch,
  stateDir: string,
): { recipe: SpawnRecipe; launch: Launch } {
  const [launcher, prompt] = [launcherOf(recipe.cli), promptOf(recipe, launch)];
  if (!launcher || prompt === undefined || fitsArgument(prompt)) return { recipe, launch };
  const { folder, line } = fileTask(stateDir, prompt);
  const args = [...recipe.args, ...(launcher.addsFolder ? [launcher.addsFolder, folder] : [])];
  return { recipe: { ...recipe, args }, launch: { ...launch, message: line } };
}

/** The intent is stored first, so that after a crash of the host the agent's end is still read rightly. */
async function end(fleet: Fleet, backend: Backend, agent: Agent, changes: Partial<Agent>): Promise<void> {
  const { roster } = fleet.watcher;
  roster.update(agent.name, changes);
  try {
    await fleet.codex.endWork(agent);
    if (agent.process === 'running') await backend.stop(agent);
    await settle(fleet, agent.name, (now) => now.process !== 'running', 'would not stop');
  } catch (error) {
    if (roster.get(agent.name)?.process === agent.process) roster.update(agent.name, { intent: agent.intent });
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
