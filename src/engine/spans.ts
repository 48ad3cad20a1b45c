import { statusOf } from '../conditions/index.ts';
import type { Agent } from '../policy/state.ts';
import type { Transaction } from '../policy/transaction.ts';

/** Writes history only when the condition changes. */
export function recordSpan(tx: Transaction, agent: Agent, watched: boolean): void {
  const { condition, reason } = agent.assessment.analysis;
  if (agent.span?.condition === (watched ? condition : undefined)) return;
  const write = (span: NonNullable<Agent['span']>, to: number | null): void => {
    const status = statusOf(span.condition);
    tx.effects.records.push({ kind: 'span', span: { relay: tx.relay.id, agent: agent.name, ...span, status, to } });
  };
  if (agent.span) write(agent.span, tx.now);
  agent.span = watched ? { condition, reason, from: tx.now } : undefined;
  if (agent.span) write(agent.span, null);
}
