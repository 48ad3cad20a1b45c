import type { JobContext } from '../../src/acting/context.ts';
import { perform } from '../../src/acting/perform.ts';
import { deliverUntyped } from '../../src/acting/untyped.ts';
import type { RelayConfig } from '../../src/config/schema.ts';
import { assessWithoutRecording } from '../../src/engine/absorb.ts';
import { offerOf } from '../../src/engine/offers.ts';
import { agentNamed, type RelayState, transactionOn } from '../../src/engine/state.ts';
import { FOUND_RUNNING, type Job, type JobResult } from '../../src/policy/jobs/job.ts';
import { beginPhase, finishJob, wasSeenStarted } from '../../src/policy/jobs/outcomes.ts';
import { actionById } from '../../src/policy/jobs/queue.ts';
import type { Agent } from '../../src/policy/state.ts';
import type { Transaction } from '../../src/policy/transaction.ts';
import type { RelayAccess } from '../relay-access.ts';
import type { Allowance } from '../request-budget.ts';
import type { Dispatcher, Services } from './dispatcher.ts';

/** Cloudflare lets six requests wait for an answer at once. */
const MAX_AT_ONCE = 5;
/** The most that a job asks between two pauses. A fresh read is three requests to a broker, and one to a host. */
const REQUESTS_PER_STRETCH = { broker: 20, other: 10 };

/** A job under way. It mostly waits for a screen to settle, and meanwhile leaves the budget to the others. */
interface Run {
  allowance?: Allowance;
  /** Set while its pause is over and it waits for an allowance. */
  resume?: () => void;
  ended?: Promise<void>;
}

/** Carries out what has been queued for agents: one job at a time for each, and several agents at once. */
export class JobDispatcher implements Dispatcher {
  readonly #services: Services;
  readonly #access: RelayAccess;
  readonly #carryOn: () => void;
  readonly #runs = new Map<string, Run>();

  /** `carryOn` is called when a job frees its allowance or wants another. */
  constructor(services: Services, access: RelayAccess, carryOn: () => void) {
    this.#services = services;
    this.#access = access;
    this.#carryOn = carryOn;
  }

  start(relay: RelayConfig): Promise<void>[] {
    const started: Promise<void>[] = [];
    for (const run of this.#runs.values()) {
      if (!run.resume) continue;
      run.allowance = this.#tryReserve();
      if (!run.allowance) return started;
      run.resume();
      run.resume = undefined;
    }
    for (const [agent, job] of this.#waiting().sort((a, b) => dueTime(...a) - dueTime(...b))) {
      const run: Run = { allowance: dueTime(agent, job) <= Date.now() ? this.#tryReserve() : undefined };
      if (!run.allowance) break;
      this.#runs.set(agent.name, run);
      run.ended = this.#run(relay, run, agent, job).finally(() => {
        run.allowance?.release();
        this.#runs.delete(agent.name);
      });
      started.push(run.ended);
    }
    return started;
  }

  dueAt(): number {
    if (this.#isFull()) return Infinity;
    if ([...this.#runs.values()].some(({ resume }) => resume)) return 0;
    return Math.min(...this.#waiting().map((waiting) => dueTime(...waiting)));
  }

  runningFor(agent: string): Promise<void> | undefined {
    return this.#runs.get(agent)?.ended;
  }

  #isFull(): boolean {
    return [...this.#runs.values()].filter(({ allowance }) => allowance).length >= MAX_AT_ONCE;
  }

  #tryReserve(): Allowance | undefined {
    const { journal, budget } = this.#services;
    if (this.#isFull()) return undefined;
    return budget.tryReserve(REQUESTS_PER_STRETCH[journal.document.relayType === 'agent-relay' ? 'broker' : 'other']);
  }

  /** It may last longer than asked, which is safe because a fresh read always follows. */
  async #pause(run: Run, ms: number): Promise<void> {
    run.allowance?.release();
    run.allowance = undefined;
    this.#carryOn();
    await scheduler.wait(ms);
    await new Promise<void>((resume) => {
      run.resume = resume;
      this.#carryOn();
    });
  }

  /** While the relay is down its jobs wait, rather than use up their tries. */
  #waiting(): [Agent, Job][] {
    const { agents, outage } = this.#services.journal.document.fleet;
    if (outage) return [];
    return agents.flatMap((agent): [Agent, Job][] => {
      const job = agent.jobs.find(({ notBefore }) => notBefore !== null);
      return job && !this.#runs.has(agent.name) ? [[agent, job]] : [];
    });
  }

  async #run(relay: RelayConfig, run: Run, agent: Agent, job: Job): Promise<void> {
    const { journal, settings } = this.#services;
    // Other transactions run between the awaits below, and may have withdrawn the job.
    const ifStillQueued = (change: (tx: Transaction, agent: Agent, job: Job) => void): boolean => {
      const world = settings.worldOf(relay);
      const current = find(journal.state(world), agent.name, job.actionId);
      if (current) journal.change(world, (tx) => change(tx, ...current));
      return current !== undefined;
    };
    const context: JobContext = {
      agent: agent.name,
      client: this.#access.client(relay, (url, init) => (run.allowance as Allowance).fetch(url, init)),
      assess: (observation) => {
        const world = settings.worldOf(relay);
        const state = journal.state(world);
        return assessWithoutRecording(transactionOn(state, world), state, agent, observation);
      },
      checkpoint: async (phase) => {
        if (!ifStillQueued((_, owner, queued) => beginPhase(owner, queued, phase))) throw new Error('it was withdrawn');
        Object.assign(job, { phase });
      },
      sleep: (ms) => this.#pause(run, ms),
    };
    const action = actionById(agent, job.actionId);
    let result: JobResult = { outcome: 'failed' };
    if (wasSeenStarted(agent, job)) result = FOUND_RUNNING;
    else if (action) {
      const mayGoUntyped =
        job.kind === 'message' && (agent.can.inbox || (agent.pushes === 'hooks' && journal.document.offered));
      const untyped = mayGoUntyped
        ? await deliverUntyped(context, job, action, offerOf(agent, job, action))
        : undefined;
      result = untyped ?? (await perform(context, job, action, agent.can.type));
    }
    ifStillQueued((tx, owner, queued) => finishJob(tx, owner, queued, result));
  }
}

function dueTime(agent: Agent, job: Job): number {
  return wasSeenStarted(agent, job) ? 0 : (job.notBefore ?? Infinity);
}

function find(state: RelayState, name: string, actionId: string): [Agent, Job] | undefined {
  const agent = agentNamed(state, name);
  const job = agent?.jobs.find((queued) => queued.actionId === actionId);
  return agent && job && [agent, job];
}
