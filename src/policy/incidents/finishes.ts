import { agentPath } from '../../domain/paths.ts';
import { composeNotice } from '../../messages/alert.ts';
import { nextId, type Transaction } from '../transaction.ts';
import { silenceOver } from './silences.ts';

/** One notice each time that an agent is seen to work and then to finish. One that was found finished is no news. */
export function announceFinishes(tx: Transaction): void {
  for (const agent of tx.fleet.agents) {
    const { analysis, hazard } = agent.assessment;
    if (!tx.config.notices.finished) agent.seenWorking = undefined;
    else if (analysis.condition === 'working') agent.seenWorking = true;
    if (analysis.condition !== 'done' || !agent.seenWorking) continue;
    agent.seenWorking = undefined;
    if (hazard === 'person' || silenceOver(tx, agent.name, 'done')) continue;
    const { lastMessage, task } = tx.situation(agent.name);
    const notice = composeNotice({
      id: nextId(tx),
      at: tx.now,
      relay: tx.relay.id,
      relayName: tx.relay.name ?? tx.relay.id,
      agent: agent.name,
      title: `${agent.name} has finished`,
      text: lastMessage ?? '',
      path: agentPath(tx.relay.id, agent.name),
    });
    tx.effects.alerts.push({ ...notice, place: agent.place, lastMessage, incident: { ...notice.incident, task } });
  }
}
