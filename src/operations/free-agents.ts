import { DAY, formatDuration, HOUR, startOf } from '../domain/duration.ts';
import { describePlace } from '../domain/place.ts';
import type { Work } from '../domain/report.ts';
import type { AgentSummary } from '../domain/views.ts';
import type { Operations, Warned } from './operations.ts';
import { attempt } from './stored.ts';

const RECORD_PERIOD = 7 * DAY;

export interface FreeAgent {
  relay: string;
  name: string;
  freeFor: string;
  cli?: string;
  place?: string;
  /** From 0 to 1. An agent with no record has 0.5. */
  score: number;
  tasksDone: number;
  timesHelped: number;
}

/**
 * Tasks done against the times that it had to be got going again, with one of each added so that a short record counts
 * for little. Waiting for a person or a limit is not held against it.
 */
export function recordOf(work: Work | undefined): Pick<FreeAgent, 'score' | 'tasksDone' | 'timesHelped'> {
  const tasksDone = work?.tasksDone ?? 0;
  const timesHelped = work ? work.tracker.reminders + work.tracker.restarts : 0;
  return { score: Number(((tasksDone + 1) / (tasksDone + timesHelped + 2)).toFixed(2)), tasksDone, timesHelped };
}

export function isFree({ condition, taskless, stopped, held, pending, lead }: AgentSummary): boolean {
  const isOutOfWork = condition === 'done' || (condition === 'idle' && taskless === true);
  return isOutOfWork && !stopped && !held && !pending && !lead;
}

/** Agents that can take a task, the best record first. */
export async function freeAgents(
  operations: Pick<Operations, 'status' | 'report'>,
  { relay, project }: { relay?: string; project?: string },
  now: number,
): Promise<Warned<{ agents: FreeAgent[] }>> {
  const { relays, warnings } = await operations.status(relay);
  const since = startOf(HOUR, now - RECORD_PERIOD);
  const wanted = (agent: AgentSummary): boolean =>
    isFree(agent) && (project === undefined || agent.place?.project?.toLowerCase() === project.toLowerCase());
  const lists = relays
    .filter(({ reachable, agents }) => reachable && agents.some(wanted))
    .map(async ({ id, agents }) => {
      const report = await attempt(operations.report({ relay: id, since }));
      warnings.push(...report.warnings);
      return agents.filter(wanted).map(({ name, since: freeSince, cli, place }) => ({
        relay: id,
        name,
        freeFor: formatDuration(now - freeSince),
        cli,
        place: place && describePlace(place),
        ...recordOf(report.value?.agents.find((work) => work.name === name)),
      }));
    });
  const agents = (await Promise.all(lists)).flat().sort((a, b) => b.score - a.score);
  return { agents, warnings: [...new Set(warnings)] };
}
