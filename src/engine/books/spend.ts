import { DAY, startOf } from '../../domain/duration.ts';
import { withReading } from '../../domain/forecast.ts';
import { tabFrom } from '../../domain/spend.ts';
import { NO_USAGE, plusUsage, type Spent } from '../../domain/usage.ts';
import { startOfLocal } from '../../domain/zone.ts';
import type { Agent } from '../../policy/state.ts';
import type { Transaction } from '../../policy/transaction.ts';
import { addUsage } from './usage.ts';

const MAX_TRENDS = 5;

/** Adds a poll's tokens to the agent's total, to history, and to the tabs that budgets go by. */
export function noteSpent(tx: Transaction, agent: Agent, spent: Spent[] = [], lastProgressAt = 0): void {
  if (spent.length === 0) return;
  const zone = tx.config.dailyReport?.timeZone;
  const midnight = zone ? startOfLocal(DAY, tx.now, zone) : startOf(DAY, tx.now);
  const { spend } = agent;
  const today = tabFrom(spend?.today, midnight);
  // Whether a backlog came to anything is not known.
  const sinceProgress = tabFrom(spend?.sinceProgress, spend ? lastProgressAt : tx.now);
  tx.fleet.spend = { limitsTold: {}, ...tx.fleet.spend, today: tabFrom(tx.fleet.spend?.today, midnight) };
  const trends = new Map(spend?.trends.map((trend) => [trend.name, trend]));
  let total = spend?.total ?? NO_USAGE;
  for (const { at, usage, gauges = [] } of spent) {
    addUsage(agent, usage, at);
    total = plusUsage(total, usage);
    for (const tab of [today, tx.fleet.spend.today]) if (at >= tab.since) tab.costUsd += usage.costUsd ?? 0;
    if (at > sinceProgress.since) sinceProgress.costUsd += usage.costUsd ?? 0;
    for (const gauge of gauges) trends.set(gauge.name, withReading(trends.get(gauge.name), gauge, at));
  }
  agent.spend = { ...spend, total, today, sinceProgress, trends: [...trends.values()].slice(-MAX_TRENDS) };
}
