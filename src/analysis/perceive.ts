import { type Assessment, STATUS_OF } from '../domain/analysis.ts';
import { type Clock, dueAt } from '../domain/clock.ts';
import type { Observation, SentMessage } from '../domain/observation.ts';
import type { Thresholds } from '../domain/thresholds.ts';
import type { Evidence } from './detectors/evidence.ts';
import { detect } from './detectors/index.ts';
import { hazardOf } from './hazard.ts';
import { takeSessionNews, takeSessionState } from './intake/events.ts';
import { takeOutput } from './intake/output.ts';
import { takeReports } from './intake/reports.ts';
import { type AgentMemory, newMemory } from './memory.ts';
import { recommend } from './recommendation.ts';
import { foldSession, restartSession, type SessionView, viewSession } from './session/index.ts';

export type { AgentMemory } from './memory.ts';

export interface PerceptionContext {
  clock: Clock;
  thresholds: Thresholds;
  sent: readonly SentMessage[];
}

/** Adds one observation to what is known of an agent, and judges where it stands. `previous` may be updated in place. */
export function perceive(
  previous: AgentMemory | undefined,
  observation: Observation,
  context: PerceptionContext,
): { memory: AgentMemory; assessment: Assessment } {
  const { clock, thresholds, sent } = context;
  const { now } = clock;
  let memory = previous ?? newMemory(now);
  if (observation.runId !== undefined && memory.runId !== undefined && observation.runId !== memory.runId) {
    memory = { ...afresh(memory, now), session: restartSession(memory.session, now) };
  }
  const news = foldSession(memory.session, observation, now);
  if (news.fresh) memory = afresh(memory, now);
  memory.runId = observation.runId ?? memory.runId;
  if (!observation.unread) memory.readAt = now;

  takeReports(memory, observation, now);
  takeSessionNews(memory, news, sent);
  const { hooks, transcript } = memory.session.heard;
  takeOutput(memory, observation, { now, thresholds, sent, stepsReported: Boolean(hooks || transcript) });

  // Silence counts only up to the last time that the agent was read.
  const watched = { ...clock, now: memory.readAt };
  const { source } = memory.output;
  const { lastProgressAt } = memory;
  const session = viewSession(memory.session, {
    clock: watched,
    thresholds,
    hasScreen: source === 'cli',
    hasOutput: source !== undefined,
    lastProgressAt,
  });
  takeSessionState(memory, session);
  return { memory, assessment: assess(memory, session, observation, { ...context, clock: watched }, now) };
}

/** A new process or conversation keeps the task and the record of the work, but no timers, steps or declared state. */
function afresh(memory: AgentMemory, now: number): AgentMemory {
  const { runId, cli, task, givenTask, session, receipts, messages, filesChanged, workspace, trail, continuityNote } =
    memory;
  const fresh = newMemory(now);
  // A resumed CLI draws its old conversation again.
  if (memory.output.framedBy) fresh.output.window = memory.output.window;
  return {
    ...fresh,
    runId,
    cli,
    task,
    givenTask,
    session,
    receipts,
    messages,
    filesChanged,
    workspace,
    trail,
    continuityNote,
  };
}

function assess(
  memory: AgentMemory,
  session: SessionView,
  { name, unread = false }: Observation,
  { clock, thresholds, sent }: PerceptionContext,
  now: number,
): Assessment {
  const { signs, source } = memory.output;
  const busy = memory.process === 'running' && (source === 'cli' ? signs.busy : (session.busy ?? signs.busy));
  const deadlines = session.recheckAt === undefined ? [] : [session.recheckAt];
  const hasPassed = (start: number, duration: number): boolean => {
    const due = dueAt(clock, start, duration);
    deadlines.push(due);
    return clock.now >= due;
  };
  const facts: Evidence = { name, memory, session, busy, clock, thresholds, hasPassed };
  const finding = detect(facts);
  const { condition, confidence, reason, evidence, since: began, ...particulars } = finding;
  const since = began ?? (memory.verdict?.condition === condition ? memory.verdict.since : now);
  memory.verdict = { condition, since };

  const work = workOf(memory, session);
  const hazard = hazardOf(memory, session, unread);
  const safeToType = hazard === undefined;
  const recommendation = recommend(finding, since, work === 'unfinished', safeToType, facts);
  const ahead = deadlines.filter((due) => due > now);
  return {
    analysis: { status: STATUS_OF[condition], condition, confidence, reason, evidence, recommendation, safeToType },
    particulars,
    since,
    lastProgressAt: memory.lastProgressAt,
    recheckAt: ahead.length > 0 ? Math.min(...ahead) : undefined,
    busy,
    work,
    hazard,
    receipts: Object.fromEntries(memory.receipts.filter(([ref]) => sent.some((message) => message.ref === ref))),
  };
}

function workOf({ work, task }: AgentMemory, session: SessionView): Assessment['work'] {
  if (work === 'finished' || session.work === 'finished') return 'finished';
  return work === 'none' && !task && !session.work ? 'none' : 'unfinished';
}
