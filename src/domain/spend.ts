import type { Trend } from './forecast.ts';
import type { Usage } from './usage.ts';

/** The known cost of a stretch of time, and the limit that a person has been told it passed. */
export interface Tab {
  since: number;
  costUsd: number;
  toldOf?: number;
}

/** What is remembered of an agent's tokens. */
export interface AgentSpend {
  total: Usage;
  today: Tab;
  sinceProgress: Tab;
  trends: Trend[];
  /** A person has been told that its context will fill, and it has not been compacted since. */
  contextTold?: boolean;
}

export interface RelaySpend {
  today: Tab;
  /** A limit is an account's, so a person hears of it once for all agents. By CLI and name: until when. */
  limitsTold: Record<string, number>;
}

/** The tab that runs from `since`: this one, unless it is older. */
export function tabFrom(tab: Tab | undefined, since: number): Tab {
  return tab && tab.since >= since ? tab : { since, costUsd: 0 };
}
