import type { ActionRecord } from '../domain/history.ts';
import type { HostNews, Offer } from '../domain/push.ts';
import type { MessageJob } from '../policy/jobs/job.ts';
import { finishJob, isStale } from '../policy/jobs/outcomes.ts';
import { actionById } from '../policy/jobs/queue.ts';
import type { Agent, Fleet } from '../policy/state.ts';
import type { Transaction } from '../policy/transaction.ts';

export function offerOf(agent: Pick<Agent, 'name' | 'sessionId'>, job: MessageJob, action: ActionRecord): Offer {
  return {
    id: action.id,
    agent: agent.name,
    sessionId: agent.sessionId,
    text: job.verbatim ?? action.text ?? '',
    from: job.verbatim === undefined ? 'tracker' : 'person',
    whileIdle: job.about === 'idle' || undefined,
  };
}

/** For each agent, the message that waits for a hook. A host holds these until its next poll. */
export function offersIn({ agents }: Fleet, now: number): Offer[] {
  return agents.flatMap((agent) => {
    const [job] = agent.jobs;
    if (job?.kind !== 'message' || job.phase || job.attempts > 0 || (job.notBefore ?? Infinity) <= now) return [];
    const action = actionById(agent, job.actionId);
    return action && !agent.pending ? [offerOf(agent, job, action)] : [];
  });
}

export function noteHanded(tx: Transaction, handed: HostNews['handed']): void {
  const channels = new Map(handed.map(({ id, via }) => [id, via]));
  for (const agent of tx.fleet.agents) {
    for (const job of agent.jobs) {
      const via = channels.get(job.actionId);
      if (via !== undefined) finishJob(tx, agent, job, { outcome: 'delivered', detail: `through ${via}` });
    }
  }
}

/** A host hands an offer over unasked, so whether it is still called for is judged at each poll. */
export function dropStaleOffers(tx: Transaction): void {
  const offered = new Set(offersIn(tx.fleet, tx.now).map(({ id }) => id));
  for (const agent of tx.fleet.agents) {
    const [job] = agent.jobs;
    const action = job && offered.has(job.actionId) ? actionById(agent, job.actionId) : undefined;
    if (job?.kind === 'message' && action && isStale(job, action, agent.assessment)) {
      finishJob(tx, agent, job, { outcome: 'stale', detail: 'the agent moved on first' });
    }
  }
}
