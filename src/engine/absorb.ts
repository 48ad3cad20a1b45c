import { agentConfigFor } from '../config/thresholds.ts';
import type { Assessment } from '../domain/analysis.ts';
import type { ActionType } from '../domain/history.ts';
import { NO_ABILITIES, type Observation } from '../domain/observation.ts';
import { redact } from '../domain/redact.ts';
import { withBriefTask } from '../domain/situation.ts';
import { sentMessages } from '../policy/jobs/queue.ts';
import { weighOpinion } from '../policy/ladder/opinion.ts';
import { followAssessment, followProcess, isBeingReplaced } from '../policy/life.ts';
import { type Agent, newBudget } from '../policy/state.ts';
import { recordEvent, type Transaction, thresholdsOf } from '../policy/transaction.ts';
import type { Pushed } from '../record/fold.ts';
import type { AgentRecord } from '../record/record.ts';
import { noteWork } from './books/index.ts';
import { noteSpent } from './books/spend.ts';
import { type Perception, perceive } from './perceive.ts';
import type { RelayState } from './state.ts';

const STOPPING: ActionType[] = ['interrupt', 'restart', 'stop'];

export function addAgent(tx: Transaction, name: string, listed: boolean): Agent {
  const agent: Agent = {
    name,
    listed,
    process: 'running',
    generation: 0,
    can: NO_ABILITIES,
    readAt: 0,
    assessment: {
      analysis: {
        status: 'working',
        condition: 'working',
        confidence: 0,
        reason: 'Its output has not been read yet.',
        evidence: [],
        recommendation: 'none',
        safeToType: false,
      },
      particulars: {},
      since: tx.now,
      busy: false,
      work: 'unfinished',
      receipts: {},
    },
    life: { stage: 'watched' },
    decision: { name: 'new', text: 'It has only just been seen.' },
    budget: newBudget(undefined),
    jobs: [],
    actions: [],
    heard: [],
    health: { stuck: 0, error: 0, loop: 0, recoveryAttempts: 0 },
    recoveries: [],
    modelCalls: 0,
  };
  tx.fleet.agents.push(agent);
  return agent;
}

/** Brings what is known of an agent up to date with one observation. */
export function applyObservation(
  tx: Transaction,
  state: RelayState,
  agent: Agent,
  observation: Observation,
  push?: Pushed,
): void {
  followProcess(agent, observation);
  agent.can = observation.can ?? agent.can;
  agent.place = observation.place ?? agent.place;
  agent.sessionId = observation.sessionId ?? agent.sessionId;
  const { record, assessment, current } = perceiveAs(tx, agent, state.memories.get(agent.name), observation, push);
  state.memories.set(agent.name, record);
  for (const note of observation.notes ?? []) recordEvent(tx, { type: 'host', text: redact(note), agent: agent.name });
  noteSpent(tx, agent, observation.spent, record.lastProgressAt);
  if (!current) return;

  agent.assessedAt = tx.now;
  if (!observation.unread && !(push && agent.listed)) agent.readAt = tx.now;
  agent.assessment = weighOpinion(tx, agent, assessment);
  agent.attended = observation.personAttached ?? (observation.screen ? undefined : agent.attended);
  const { task, cli, lastActivity } = withBriefTask(tx.situation(agent.name));
  Object.assign(agent, { task, cli, lastActivity });
  followTask(agent);
  followAssessment(tx, agent);
  noteWork(tx, agent, observation);
}

/** Reads a fresh look at an agent without remembering it, for the checks made between keystrokes. */
export function assessWithoutRecording(
  tx: Transaction,
  state: RelayState,
  agent: Agent,
  observation: Observation,
): Assessment {
  const { assessment } = perceiveAs(tx, agent, structuredClone(state.memories.get(agent.name)), observation);
  return weighOpinion(tx, { ...agent, opinion: structuredClone(agent.opinion) }, assessment);
}

function perceiveAs(
  tx: Transaction,
  agent: Agent,
  record: AgentRecord | undefined,
  observation: Observation,
  push?: Pushed,
): Perception {
  const configured = agentConfigFor(tx.relay, agent.name);
  const seen: Observation = {
    ...observation,
    process: observation.process === 'released' && isBeingReplaced(agent) ? 'exited' : observation.process,
    runId: `${observation.runId ?? agent.runId ?? ''}#${agent.generation}`,
    task: configured.task ?? observation.task ?? configured.spawn?.task,
  };
  const stops = agent.actions.filter(({ type, outcome }) => STOPPING.includes(type) && outcome !== 'skipped');
  return perceive(record, seen, {
    push,
    stoppedByUsAt: stops.at(-1)?.at,
    startedByUs:
      agent.life.stage === 'starting' || agent.jobs.some(({ kind }) => kind === 'restart' || kind === 'start'),
    clock: tx.clock,
    thresholds: thresholdsOf(tx, agent),
    sent: sentMessages(agent),
  });
}

/** Budgets belong to a task. In the middle of an incident they are kept, whatever the task seems to have become. */
function followTask(agent: Agent): void {
  const { budget, task, assessment } = agent;
  if (budget.task === undefined) budget.task = task;
  const changed = budget.task !== task && (budget.blocked || (!agent.episode && agent.life.stage !== 'starting'));
  const finished = assessment.analysis.condition === 'done' && !assessment.particulars.unconfirmed;
  if (changed || (finished && !agent.episode)) agent.budget = newBudget(task);
}
