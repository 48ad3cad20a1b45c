import { type Config, relaySchema } from '../config/schema.ts';
import type { Assessment } from '../domain/analysis.ts';
import { type LadderStep, ladderStepSchema } from '../domain/incident.ts';
import type { Observation } from '../domain/observation.ts';
import { finishJob } from '../policy/jobs/outcomes.ts';
import type { Decision } from '../policy/state.ts';
import type { World } from '../policy/transaction.ts';
import { agentNamed, newRelayState, transact } from './state.ts';
import { tick } from './tick.ts';

const ANYTHING = { type: true, message: true, stop: true, start: true, resume: true };

export interface DryRunResult {
  assessment: Assessment;
  decision: Decision;
  /** When its next step falls due, if nothing changes. */
  nextStepAt?: number;
  actions: { type: LadderStep; at: number; reason: string }[];
}

/** Runs one recorded agent through the real core, by rules alone, and takes each action as carried out. */
export class DryRun {
  readonly #state = newRelayState();
  readonly #world: Omit<World, 'now'>;

  constructor(config: Config) {
    const relay = relaySchema.parse({ id: 'replay', mode: 'act' });
    this.#world = { config: { ...config, llm: undefined }, relay, silences: [] };
  }

  step(observation: Observation, now: number): DryRunResult {
    const state = this.#state;
    const world = { ...this.#world, now };
    // A gap in a recording is time that passed, not time that the tracker missed.
    Object.assign(state.fleet, { lastTickAt: now, reachableSince: 0 });
    const { process } = observation;
    const effects = tick(
      state,
      { agents: [{ ...observation, process: process === 'released' ? 'exited' : process, can: ANYTHING }] },
      world,
    );
    const agent = agentNamed(state, observation.name);
    if (!agent) throw new Error(`${observation.name} was not taken in`);
    transact(state, world, (tx) => {
      for (const job of agent.jobs) {
        if (job.kind === 'message') job.phase = 'submitting';
        finishJob(tx, agent, job, { outcome: job.kind === 'message' ? 'sent' : 'done' });
      }
    });
    // The recording goes on with the same process, whatever would have been done to it.
    agent.generation = 0;
    if (agent.life.stage === 'starting') agent.life = { stage: 'watched' };

    const actions = [...effects.actions.values()].flatMap(({ type, at, reason, outcome, incidentId }) => {
      const step = ladderStepSchema.safeParse(type).data;
      const forInformation =
        type === 'escalate' && effects.incidents.get(incidentId ?? '')?.incident.severity === 'info';
      return step && outcome !== 'skipped' && !forInformation ? [{ type: step, at, reason }] : [];
    });
    return { assessment: agent.assessment, decision: agent.decision, nextStepAt: agent.next?.at, actions };
  }
}
