import { perform } from '../../src/acting/perform.ts';
import type { Workbench } from '../../src/acting/workbench.ts';
import type { RelayConfig } from '../../src/config/schema.ts';
import { glance } from '../../src/engine/absorb.ts';
import { agentNamed, type RelayState, turnOn } from '../../src/engine/state.ts';
import type { Job } from '../../src/policy/job.ts';
import { beginPhase, finishJob } from '../../src/policy/outcomes.ts';
import { actionById } from '../../src/policy/queue.ts';
import type { Agent } from '../../src/policy/state.ts';
import type { Turn } from '../../src/policy/turn.ts';
import type { RelayClient } from '../../src/relays/client.ts';
import type { RelayAccess } from '../relay-access.ts';
import type { Dispatcher, Station } from './dispatcher.ts';

/** Cloudflare lets six requests wait for an answer at once. */
const MAX_AT_ONCE = 5;
/** The most that a message or restart takes. A fresh read is three requests to a broker, and one to anything else. */
const REQUESTS_PER_JOB = { broker: 20, other: 10 };

/** Carries out what has been queued for agents: one job at a time for each, and several agents at once. */
export class JobDispatcher implements Dispatcher {
  readonly #station: Station;
  readonly #access: RelayAccess;
  readonly #running = new Map<string, Promise<void>>();

  constructor(station: Station, access: RelayAccess) {
    this.#station = station;
    this.#access = access;
  }

  start(relay: RelayConfig): Promise<void>[] {
    const { journal, budget } = this.#station;
    const started: Promise<void>[] = [];
    for (const [agent, job] of this.#waiting().sort(([, a], [, b]) => dueTime(a) - dueTime(b))) {
      if (dueTime(job) > Date.now() || this.#running.size >= MAX_AT_ONCE) break;
      const allowance = budget.tryReserve(
        REQUESTS_PER_JOB[journal.document.relayType === 'agent-relay' ? 'broker' : 'other'],
      );
      if (!allowance) break;
      const run = this.#run(relay, this.#access.client(relay, allowance.fetch), agent, job).finally(() => {
        allowance.release();
        this.#running.delete(agent.name);
      });
      this.#running.set(agent.name, run);
      started.push(run);
    }
    return started;
  }

  dueAt(): number {
    return Math.min(...this.#waiting().map(([, job]) => dueTime(job)));
  }

  runningFor(agent: string): Promise<void> | undefined {
    return this.#running.get(agent);
  }

  /** While the relay is down its jobs wait, rather than use up their tries. */
  #waiting(): [Agent, Job][] {
    const { agents, outage } = this.#station.journal.document.fleet;
    if (outage) return [];
    return agents.flatMap((agent): [Agent, Job][] => {
      const job = agent.jobs.find(({ notBefore }) => notBefore !== null);
      return job && !this.#running.has(agent.name) ? [[agent, job]] : [];
    });
  }

  async #run(relay: RelayConfig, client: RelayClient, agent: Agent, job: Job): Promise<void> {
    const { journal, settings } = this.#station;
    // Other turns run between the awaits below, and may have withdrawn the job.
    const ifStillQueued = (change: (turn: Turn, agent: Agent, job: Job) => void): boolean => {
      const world = settings.worldOf(relay);
      const current = find(journal.state(world), agent.name, job.actionId);
      if (current) journal.change(world, (turn) => change(turn, ...current));
      return current !== undefined;
    };
    const bench: Workbench = {
      agent: agent.name,
      client,
      assess: (observation) => {
        const world = settings.worldOf(relay);
        const state = journal.state(world);
        return glance(turnOn(state, world), state, agent, observation);
      },
      checkpoint: async (phase) => {
        if (!ifStillQueued((_, owner, queued) => beginPhase(owner, queued, phase))) throw new Error('it was withdrawn');
        Object.assign(job, { phase });
      },
      sleep: (ms) => scheduler.wait(ms),
    };
    const action = actionById(agent, job.actionId);
    const result = action ? await perform(bench, job, action, agent.can.type) : ({ outcome: 'failed' } as const);
    ifStillQueued((turn, owner, queued) => finishJob(turn, owner, queued, result));
  }
}

function dueTime(job: Job): number {
  return job.notBefore ?? Infinity;
}

function find(state: RelayState, name: string, actionId: string): [Agent, Job] | undefined {
  const agent = agentNamed(state, name);
  const job = agent?.jobs.find((queued) => queued.actionId === actionId);
  return agent && job && [agent, job];
}
