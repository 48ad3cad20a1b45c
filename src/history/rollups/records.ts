import type { Condition, Status } from '../../domain/analysis.ts';
import { HOUR, QUARTER, startOf } from '../../domain/duration.ts';
import { isRest } from '../../domain/history.ts';
import type { Incident, IncidentCondition, LadderStep } from '../../domain/incident.ts';
import type { Usage } from '../../domain/usage.ts';
import { agentsSql, RECORDS_SQL } from './records-sql.ts';
import type { Stretch } from './stretches.ts';
import {
  addTo,
  type FiguresTally,
  newTally,
  type SumsTally,
  type Tally,
  type TimeKind,
  type WorkTally,
} from './tally.ts';

type Of = { relay: string; agent: string; at: number };
type AgentRow = { relay: string; agent: string; project: string | null; lastSpan: string | null };
type SpanRow = Of & { endedAt: number | null; condition: Condition; status: Status; resting: number | null };
type SpanTuple = [at: number, endedAt: number | null, Condition, Status, resting: number | null];
type CallRow = Of & { inputTokens: number; outputTokens: number; costUsd: number | null };
type CountRow = Of & { name: keyof WorkTally };
type UsageRow = Of & { body: string };

interface IncidentRow {
  relay: string;
  at: number;
  condition: IncidentCondition;
  resolvedAt: number;
  falseAlarm: number | null;
  agents: string;
  since: number;
  endedBy: LadderStep | null;
  recovered: number | null;
  tried: string;
  /** Null if no person was to be told. */
  delivered: number | null;
}

export interface HourTally {
  relay: string;
  start: number;
  tally: Tally;
}

/** Sums by relay and hour, as records are added. */
class Sheet {
  readonly #hours = new Map<string, HourTally>();
  readonly #projects: Map<string, string>;
  readonly #withWork: boolean;

  constructor(agents: AgentRow[], withWork: boolean) {
    this.#projects = new Map(agents.map(({ relay, agent, project }) => [`${relay}/${agent}`, project ?? '']));
    this.#withWork = withWork;
  }

  get hours(): HourTally[] {
    return [...this.#hours.values()];
  }

  addFigures(relay: string, at: number, sums: SumsTally, more: FiguresTally = {}): void {
    const { quarters, figures } = this.#tallyOf(relay, at);
    const quarter = startOf(QUARTER, at);
    quarters[quarter] = addTo(quarters[quarter] ?? {}, sums);
    addTo(addTo(figures, sums), more);
  }

  /** What several agents share counts for each of them, and once for a project. */
  addWork(relay: string, at: number, names: string[], work: WorkTally): void {
    if (!this.#withWork) return;
    const { agents, projects } = this.#tallyOf(relay, at);
    for (const name of names) agents[name] = addTo(agents[name] ?? {}, work);
    const project = this.#projects.get(`${relay}/${names[0]}`) ?? '';
    projects[project] = addTo(projects[project] ?? {}, work);
  }

  /** Spans are most of the work, so their time is added directly. */
  addSpan(span: SpanRow, since: number, until: number): void {
    const kind = kindOf(span);
    for (let at = since; at < until; at = startOf(HOUR, at) + HOUR) {
      const end = Math.min(until, startOf(HOUR, at) + HOUR);
      const { quarters, figures } = this.#tallyOf(span.relay, at);
      figures[kind] = (figures[kind] ?? 0) + end - at;
      for (let quarter = startOf(QUARTER, at); quarter < end; quarter += QUARTER) {
        const sums = quarters[quarter] ?? {};
        sums[kind] = (sums[kind] ?? 0) + Math.min(end, quarter + QUARTER) - Math.max(at, quarter);
        quarters[quarter] = sums;
      }
      const limitedMs = span.condition === 'rate_limited' ? end - at : 0;
      if (this.#withWork) this.addWork(span.relay, at, [span.agent], { [kind]: end - at, limitedMs });
    }
  }

  #tallyOf(relay: string, at: number): Tally {
    const start = startOf(HOUR, at);
    const key = `${relay}/${start}`;
    const hour = this.#hours.get(key) ?? { relay, start, tally: newTally() };
    this.#hours.set(key, hour);
    return hour.tally;
  }
}

/** Sums the records of a stretch that is not in the future. `withWork`: the report's parts too. */
export async function tallyRecords(
  db: D1Database,
  { since, until }: Stretch,
  relay: string | undefined,
  withWork: boolean,
): Promise<HourTally[]> {
  const { spans, incidents, calls, counts, usage } = RECORDS_SQL;
  const results = await db.batch(
    [agentsSql(relay), spans, incidents, calls, ...(withWork ? [counts, usage] : [])].map((sql) =>
      db.prepare(sql).bind(since, until, relay ?? null),
    ),
  );
  const [agents, ended, opened, called, counted = [], used = []] = results.map((result) => result.results) as [
    AgentRow[],
    SpanRow[],
    IncidentRow[],
    CallRow[],
    CountRow[]?,
    UsageRow[]?,
  ];
  const sheet = new Sheet(agents, withWork);
  for (const span of [...ended, ...agents.flatMap((agent) => outlasting(agent, until))]) {
    sheet.addSpan(span, Math.max(span.at, since), Math.min(span.endedAt ?? until, until));
  }
  for (const incident of opened) addIncident(sheet, incident);
  for (const call of called) addCall(sheet, call);
  for (const { relay, agent, at, name } of counted) sheet.addWork(relay, at, [agent], { [name]: 1 });
  for (const row of used) addUsage(sheet, row);
  return sheet.hours;
}

function outlasting({ relay, agent, lastSpan }: AgentRow, until: number): SpanRow[] {
  if (lastSpan === null) return [];
  const [at, endedAt, condition, status, resting] = JSON.parse(lastSpan) as SpanTuple;
  return endedAt === null || endedAt >= until ? [{ relay, agent, at, endedAt, condition, status, resting }] : [];
}

function kindOf({ condition, status, resting }: SpanRow): TimeKind {
  if (isRest({ condition, resting: resting === 1 })) return 'restingMs';
  return status === 'error_loop' ? 'stuckMs' : `${status}Ms`;
}

function addIncident(sheet: Sheet, row: IncidentRow): void {
  const { relay, at, condition, recovered, endedBy } = row;
  const alerts = Number(row.delivered === 1);
  const steps = new Set((JSON.parse(row.tried) as Incident['tried']).map(({ step }) => step));
  // An alert that reached nobody cannot be what ended it.
  const credited = recovered && endedBy && steps.has(endedBy) && (endedBy !== 'escalate' || alerts > 0);
  sheet.addFigures(
    relay,
    at,
    { incidents: 1, alerts, undelivered: Number(row.delivered === 0), falseAlarms: row.falseAlarm ? alerts : 0 },
    {
      conditions: { [condition]: 1 },
      tried: Object.fromEntries([...steps].map((step) => [step, 1])),
      worked: credited ? { [endedBy]: 1 } : undefined,
      detect: condition === 'manual' ? undefined : [Math.max(0, at - row.since)],
      recover: recovered ? [Math.max(0, row.resolvedAt - at)] : undefined,
    },
  );
  if (alerts > 0) sheet.addWork(relay, at, JSON.parse(row.agents) as string[], { alerts });
}

function addCall(sheet: Sheet, { relay, agent, at, inputTokens, outputTokens, costUsd }: CallRow): void {
  const unpricedCalls = Number(costUsd === null && inputTokens > 0);
  sheet.addFigures(relay, at, { calls: 1, inputTokens, outputTokens, costUsd: costUsd ?? 0, unpricedCalls });
  if (costUsd) sheet.addWork(relay, at, [agent], { trackerCostUsd: costUsd });
}

function addUsage(sheet: Sheet, { relay, agent, at, body }: UsageRow): void {
  const { costUsd, ...tokens } = JSON.parse(body) as Usage;
  sheet.addWork(relay, at, [agent], { ...tokens, costUsd: costUsd ?? 0, unpriced: Number(costUsd === null) });
}
