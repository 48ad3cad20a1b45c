import { agentCliIn, isHeadless } from '../agent-clis.ts';
import type { Agent, Backend, Sighting, View } from '../backends/backend.ts';
import { runIdOf } from '../backends/tmux-panes.ts';
import type { Roster } from '../roster.ts';
import { folderOf } from '../system/owners.ts';
import type { Process, ProcessTable } from '../system/processes.ts';
import type { Census } from './census.ts';
import { isSameCheckout, type Names, nameOfFolder } from './names.ts';

/** Agents under neither tmux nor a broker. Their transcripts and folders are read; their terminals are out of reach. */
export class TerminalBackend implements Backend {
  readonly kind = 'terminal';
  readonly present = false;
  readonly #census: Census;
  readonly #names: Names;
  readonly #roster: () => Roster;

  constructor(census: Census, names: Names, roster: () => Roster) {
    this.#census = census;
    this.#names = names;
    this.#roster = roster;
  }

  async list(known: Agent[], processes: ProcessTable): Promise<Sighting[]> {
    await this.#census.take(processes);
    const others = this.#roster()
      .all()
      .filter((agent) => agent.source !== this.kind && agent.process === 'running');
    const claimed = new Set(others.map(({ pid }) => agentCliIn(processes.tree(pid))?.process.pid));
    const mine = this.#census.agents.filter(({ process }) => !claimed.has(process.pid));
    const ended = known.filter(({ runId }) => !mine.some(({ process }) => runIdOf(process) === runId));

    const sightings = new Map(ended.map((agent) => [agent.name, endingOf(agent, claimed, processes)]));
    for (const { process, cli } of mine) {
      const runId = runIdOf(process);
      const before = known.find((agent) => agent.runId === runId);
      const cwd = (await folderOf(process.pid)) ?? before?.cwd;
      if (cwd === undefined) continue;
      // The next run in a terminal is the same agent, as in a shell's loop of runs.
      const last = ended.find(
        (agent) =>
          agent.terminal === process.terminal &&
          sightings.get(agent.name)?.process !== 'running' &&
          isSameCheckout(agent.cwd, cwd),
      );
      const name = this.#names.hold(
        (before ?? last)?.name ?? this.#names.give(nameOfFolder(cwd), { source: this.kind, cwd }),
      );
      sightings.set(name, { name, runId, cli, cwd, ...running(process) });
    }
    return [...sightings.values()];
  }

  view(): Promise<View> {
    return Promise.resolve({});
  }

  readLog(): Promise<void> {
    return Promise.resolve();
  }

  write = outOfReach;
  press = outOfReach;
  stop = outOfReach;
  start = outOfReach;
}

function running(process: Process): Omit<Sighting, 'name'> {
  const { pid, startedAt, terminal } = process;
  const found = agentCliIn([process]);
  return { process: 'running', pid, startedAt, terminal, input: 'none', isHeadless: found && isHeadless(found) };
}

/** A crash leaves the terminal open, so one that has gone too was closed by a person. */
function endingOf(agent: Agent, claimed: Set<number | undefined>, processes: ProcessTable): Sighting {
  const { name, terminal, pid, process } = agent;
  if (process !== 'running') return { name, process };
  const isClosed = terminal !== undefined && !processes.all().some((each) => each.terminal === terminal);
  return { name, process: isClosed || claimed.has(pid) ? 'released' : 'exited' };
}

function outOfReach(): Promise<never> {
  return Promise.reject(new Error('It runs under neither tmux nor Agent Relay, so its terminal is out of reach'));
}
