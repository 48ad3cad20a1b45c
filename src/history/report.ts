import { DAY } from '../domain/duration.ts';
import type { Span } from '../domain/history.ts';
import { type AgentWork, isInTrouble, lostMs, type Report, type Work } from '../domain/report.ts';
import type { Task } from '../domain/work.ts';
import { WindowSums } from './rollups/read.ts';
import type { Stretch } from './rollups/stretches.ts';
import { addTo, blank, type WorkTally } from './rollups/tally.ts';
import { windowOf } from './window.ts';

/** Relays are listed whole, a few at a time, until this many agents are. */
const ENOUGH_AGENTS = 250;
const RELAYS_AT_A_TIME = 5;
/** The tasks of a report, shared between its agents. */
const TASKS_IN_ALL = 2000;
const MOST_TASKS_EACH = 50;
const FEWEST_TASKS_EACH = 3;

export interface ReportQuery {
  relay?: string;
  since?: number;
  until?: number;
}

interface Tallied {
  relay: string;
  name: string;
  tally: WorkTally;
}

/** What each agent did over a period, the last day by default. */
export async function readReport(db: D1Database, query: ReportQuery, now: number): Promise<Report> {
  const window = windowOf(query, now, DAY);
  const sums = await WindowSums.of(db, { ...window, relay: query.relay }, now, true);
  const projectsByRelay = [...(await sums.byRelay('projects'))].filter(([, each]) => Object.keys(each).length > 0);
  const relays = projectsByRelay
    .map(([relay, projects]) => ({ relay, ...workOf(total(Object.values(projects))) }))
    .sort((a, b) => byTimeLost(a, b) || a.relay.localeCompare(b.relay));
  const projects = total(projectsByRelay.map(([, each]) => each));

  const agents: Tallied[] = [];
  let listed = 0;
  while (listed < relays.length && agents.length < ENOUGH_AGENTS) {
    // Relays of few agents are taken in larger steps, to keep the queries few.
    const ids = relays.slice(listed, 2 * listed + RELAYS_AT_A_TIME).map(({ relay }) => relay);
    listed += ids.length;
    for (const [relay, byName] of await sums.byRelay('agents', ids)) {
      for (const [name, tally] of Object.entries(byName)) agents.push({ relay, name, tally });
    }
  }
  return {
    ...window,
    totals: workOf(total(Object.values(projects))),
    relays: relays.map((relay, place) => ({ ...relay, listed: place < listed })),
    projects: Object.entries(projects)
      .map(([project, tally]) => ({ project: project || null, ...workOf(tally) }))
      .sort((a, b) => b.workingMs - a.workingMs),
    agents: (await describe(db, agents, window)).sort(
      (a, b) => Number(isInTrouble(b)) - Number(isInTrouble(a)) || byTimeLost(a, b) || a.name.localeCompare(b.name),
    ),
  };
}

function total<Sums extends object>(tallies: Sums[]): Sums {
  return tallies.reduce((sum, tally) => addTo(sum, tally), blank<Sums>());
}

function byTimeLost(a: Work, b: Work): number {
  return lostMs(b) - lostMs(a) || b.workingMs - a.workingMs;
}

async function describe(db: D1Database, agents: Tallied[], { since, until }: Stretch): Promise<AgentWork[]> {
  const tasksEach = Math.max(FEWEST_TASKS_EACH, Math.min(MOST_TASKS_EACH, Math.floor(TASKS_IN_ALL / agents.length)));
  const its = 'relay = named.value ->> 0 AND agent = named.value ->> 1';
  const { results } = await db
    .prepare(
      `SELECT (SELECT body FROM agents WHERE ${its}) AS whereabouts,
         (SELECT body FROM spans WHERE ${its} AND at < ?3 ORDER BY at DESC LIMIT 1) AS span,
         (SELECT json_group_array(json(body)) FROM (
            SELECT body, ended_at FROM tasks WHERE ${its} AND at < ?3 ORDER BY at DESC LIMIT ?4
          ) WHERE ended_at IS NULL OR ended_at >= ?2) AS tasks
       FROM json_each(?1) AS named ORDER BY named.key`,
    )
    .bind(JSON.stringify(agents.map(({ relay, name }) => [relay, name])), since, until, tasksEach)
    .all<{ whereabouts: string | null; span: string | null; tasks: string }>();
  return agents.map(({ relay, name, tally }, index) => {
    const row = results[index];
    const span = JSON.parse(row?.span ?? 'null') as Span | null;
    const lasting = span && (span.to ?? until) >= until ? span : undefined;
    return {
      relay,
      name,
      ...(JSON.parse(row?.whereabouts ?? '{}') as Pick<AgentWork, 'cli' | 'place'>),
      state: lasting && {
        condition: lasting.condition,
        status: lasting.status,
        reason: lasting.reason,
        resting: lasting.resting,
        from: lasting.from,
      },
      tasks: (JSON.parse(row?.tasks ?? '[]') as Task[]).filter(isWorthListing),
      ...workOf(tally),
    };
  });
}

/** A task that was continued is told by its last part, if the period has that. */
function isWorthListing({ outcome }: Task, place: number): boolean {
  return place === 0 || outcome !== 'continued';
}

function workOf(tally: WorkTally): Work {
  const { tasksDone = 0, commits = 0, workingMs = 0, blockedMs = 0, limitedMs = 0, stuckMs = 0, idleMs = 0 } = tally;
  const { inputTokens = 0, outputTokens = 0, cacheWriteTokens = 0, cacheReadTokens = 0, costUsd = 0 } = tally;
  const { remind = 0, interrupt = 0, restart = 0, alerts = 0, trackerCostUsd = 0 } = tally;
  return {
    tasksDone,
    commits,
    workingMs,
    blockedMs,
    waitingMs: blockedMs - limitedMs,
    stuckMs,
    idleMs,
    usage: { inputTokens, outputTokens, cacheWriteTokens, cacheReadTokens, costUsd: tally.unpriced ? null : costUsd },
    knownCostUsd: costUsd,
    tracker: { reminders: remind, interrupts: interrupt, restarts: restart, alerts, costUsd: trackerCostUsd },
  };
}
