import { HOUR, MINUTE, startOf } from '../../domain/duration.ts';
import type { Usage } from '../../domain/usage.ts';
import type { Agent } from '../../policy/state.ts';
import { nextId, type Transaction } from '../../policy/transaction.ts';
import { actualStatus } from '../../policy/trouble.ts';

/** Each divides an hour, so that a relay's agents are written in the same tick. */
const PERIODS = [1, 2, 5, 10, 15, 20, 30].map((minutes) => minutes * MINUTE);

/** Adds tokens that the agent used at `at`. A later tick writes them to history. */
export function addUsage(agent: Agent, usage: Usage, at: number): void {
  agent.books ??= {};
  agent.books.unwrittenUsage ??= [];
  const sum = agent.books.unwrittenUsage.find(
    // Tokens with no price are kept apart, so that they hide no cost that is known.
    (each) => startOf(HOUR, each.at) === startOf(HOUR, at) && (each.costUsd === null) === (usage.costUsd === null),
  );
  if (!sum) {
    agent.books.unwrittenUsage.push({ ...usage, at });
    return;
  }
  sum.at = Math.max(sum.at, at);
  sum.inputTokens += usage.inputTokens;
  sum.outputTokens += usage.outputTokens;
  sum.cacheWriteTokens += usage.cacheWriteTokens;
  sum.cacheReadTokens += usage.cacheReadTokens;
  if (sum.costUsd !== null) sum.costUsd += usage.costUsd ?? 0;
}

/** Rows are billed, so a relay's agents share about one a minute. On a small relay, coming to rest earns one more. */
export function writeUsage(tx: Transaction, agent: Agent, leaving: boolean): void {
  const { books } = agent;
  if (!books?.unwrittenUsage) return;
  const period = PERIODS.find((ms) => ms >= tx.fleet.agents.length * MINUTE) ?? HOUR;
  const due =
    leaving ||
    (period < HOUR && actualStatus(agent) !== 'working') ||
    (books.usageWrittenAt ?? 0) < startOf(period, tx.now) ||
    books.unwrittenUsage.some(({ at }) => at < startOf(HOUR, tx.now));
  if (!due) return;
  for (const sum of books.unwrittenUsage) {
    const usage = { ...sum, at: Math.round(sum.at), id: nextId(tx), relay: tx.relay.id, agent: agent.name };
    tx.effects.records.push({ kind: 'usage', usage });
  }
  books.unwrittenUsage = undefined;
  books.usageWrittenAt = tx.now;
}
