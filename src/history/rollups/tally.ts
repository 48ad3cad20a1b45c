import type { IncidentCondition, LadderStep } from '../../domain/incident.ts';

export type TimeKind = 'workingMs' | 'restingMs' | 'idleMs' | 'blockedMs' | 'stuckMs';
type Counts<Name extends string> = Partial<Record<Name, number>>;

/** What a chart's column shows. An absent count is zero. */
export type SumsTally = Counts<
  | TimeKind
  | ('incidents' | 'alerts' | 'undelivered' | 'falseAlarms')
  | ('calls' | 'inputTokens' | 'outputTokens' | 'costUsd' | 'unpricedCalls')
>;

/** Percentiles do not add up, so `detect` and `recover` keep every duration. */
export type FiguresTally = SumsTally & {
  conditions?: Counts<IncidentCondition>;
  tried?: Counts<LadderStep>;
  worked?: Counts<LadderStep>;
  detect?: number[];
  recover?: number[];
};

/** The work of an agent or a project. `limitedMs` is the part of `blockedMs` that waited for a limit to reset. */
export type WorkTally = Counts<
  | (TimeKind | 'limitedMs')
  | ('tasksDone' | 'commits')
  | ('remind' | 'interrupt' | 'restart' | 'alerts' | 'trackerCostUsd')
  | ('inputTokens' | 'outputTokens' | 'cacheWriteTokens' | 'cacheReadTokens' | 'costUsd' | 'unpriced')
>;

/** One relay's sums over some time. */
export interface Tally {
  /** By the start of each quarter of an hour, since some time zones' days begin at one. */
  quarters: Record<string, SumsTally>;
  figures: FiguresTally;
  /** Agents with no known project are under ''. */
  projects: Record<string, WorkTally>;
  agents: Record<string, WorkTally>;
}
export type Part = keyof Tally;

export const PARTS: Part[] = ['quarters', 'figures', 'projects', 'agents'];

/** With no prototype, since the keys are names that agents chose. */
export function blank<Sums extends object>(): Sums {
  return Object.create(null) as Sums;
}

export function newTally(): Tally {
  return { quarters: blank(), figures: blank(), projects: blank(), agents: blank() };
}

/** Adds to `sum` in place: numbers add up, lists are joined, and objects are added key by key. */
export function addTo<Sums extends object>(sum: Sums, more: Partial<Sums>): Sums {
  const into = sum as Record<string, unknown>;
  for (const key in more) {
    const value: unknown = more[key];
    if (typeof value === 'number') {
      if (value !== 0) into[key] = ((into[key] as number | undefined) ?? 0) + value;
    } else if (Array.isArray(value)) {
      const list = (into[key] as unknown[] | undefined) ?? [];
      for (const item of value) list.push(item);
      into[key] = list;
    } else if (value) {
      into[key] = addTo((into[key] as object | undefined) ?? blank(), value);
    }
  }
  return sum;
}
