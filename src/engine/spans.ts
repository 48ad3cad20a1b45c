import { statusOf } from '../conditions/index.ts';
import { isRest } from '../domain/history.ts';
import { isUnread } from '../policy/incidents/reachability.ts';
import type { Agent } from '../policy/state.ts';
import type { Transaction } from '../policy/transaction.ts';
import { actualStatus, hasEndedWell, isRestingLead, troubleOf } from '../policy/trouble.ts';

/** Writes history only when a condition changes. Time in which an agent could not be seen is in no span. */
export function recordSpans(tx: Transaction): void {
  const lastPause = tx.clock.pauses.at(-1);
  for (const agent of tx.fleet.agents) {
    if (agent.span && lastPause && agent.span.from < lastPause.to) endSpan(tx, agent, lastPause.from);
    const seenAt = agent.assessedAt ?? agent.readAt;
    const isLost = seenAt < tx.now && isUnread(tx, agent);
    if (isLost) endSpan(tx, agent, seenAt);
    const { condition, reason } = agent.assessment.analysis;
    const isOver = hasEndedWell(agent);
    const manner = mannerOf(tx, agent);
    const { span } = agent;
    const isSame = span?.condition === condition && span.status === manner.status && span.resting === manner.resting;
    if (isOver || !isSame) endSpan(tx, agent, tx.now);
    if (agent.span || isOver || tx.fleet.outage || seenAt <= (lastPause?.from ?? 0) || isLost) continue;
    agent.span = { condition, reason, from: tx.now, ...manner };
    write(tx, agent, null);
  }
}

/** What the condition alone does not say of how the time is spent. */
function mannerOf(tx: Transaction, agent: Agent): Pick<NonNullable<Agent['span']>, 'status' | 'resting'> {
  const { condition } = agent.assessment.analysis;
  const status = actualStatus(agent);
  const isAtPrompt = status === 'idle' && !isRest({ condition });
  return {
    ...(status !== statusOf(condition) && { status }),
    ...(isAtPrompt && (!troubleOf(agent) || isRestingLead(tx, agent)) && { resting: true }),
  };
}

export function endSpan(tx: Transaction, agent: Agent, at: number): void {
  write(tx, agent, Math.max(at, agent.span?.from ?? at));
  agent.span = undefined;
}

function write(tx: Transaction, { name, span }: Agent, to: number | null): void {
  if (!span) return;
  const status = span.status ?? statusOf(span.condition);
  tx.effects.records.push({ kind: 'span', span: { relay: tx.relay.id, agent: name, ...span, status, to } });
}
