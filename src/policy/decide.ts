import { careFor } from './care.ts';
import { reviewManualCases } from './commands.ts';
import { careForLead } from './lead.ts';
import { noteReceipts } from './outcomes.ts';
import { watchReachability, watchUnread } from './reachability.ts';
import { takeCensus } from './shared-cause.ts';
import type { Turn } from './turn.ts';

/** The policy's part of a tick, once every agent's assessment is up to date. */
export function decide(turn: Turn): void {
  watchReachability(turn);
  if (turn.fleet.outage) return;
  watchUnread(turn);
  const census = takeCensus(turn);
  for (const agent of turn.fleet.agents) {
    // Nothing is concluded about an agent that the request budget did not reach.
    if (agent.readAt < turn.now) continue;
    noteReceipts(turn, agent);
    careFor(turn, census, agent);
  }
  careForLead(turn);
  reviewManualCases(turn);
}
