import { reviewManualIncidents } from './commands.ts';
import { announceFinishes } from './incidents/finishes.ts';
import { watchReachability, watchUnread } from './incidents/reachability.ts';
import { takeCensus } from './incidents/shared-cause.ts';
import { announceSpending } from './incidents/spending.ts';
import { noteReceipts } from './jobs/outcomes.ts';
import { decideForAgent } from './ladder/decide-agent.ts';
import { decideForLead } from './lead/notices.ts';
import type { Transaction } from './transaction.ts';

/** The policy's part of a tick, once every agent's assessment is up to date. */
export function decide(tx: Transaction): void {
  watchReachability(tx);
  if (tx.fleet.outage) return;
  watchUnread(tx);
  const census = takeCensus(tx);
  for (const agent of tx.fleet.agents) {
    // Nothing is concluded about an agent that the request budget did not reach.
    if (agent.assessedAt !== tx.now) continue;
    noteReceipts(tx, agent);
    decideForAgent(tx, census, agent);
  }
  decideForLead(tx);
  reviewManualIncidents(tx);
  announceFinishes(tx);
  announceSpending(tx);
}
