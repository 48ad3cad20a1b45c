import { causeBehind, statusOf } from '../../conditions/index.ts';
import { type Condition, conditionSchema } from '../../domain/analysis.ts';
import { HOUR } from '../../domain/duration.ts';
import type { Agent } from '../state.ts';
import { type Transaction, thresholdsOf } from '../transaction.ts';
import { hookSilence, isLead, isPresent, troubleOf } from '../trouble.ts';

/** These lie in the account or the provider, whichever agent meets them. */
const ALWAYS_SHARED = conditionSchema.options.filter((condition) => causeBehind(condition) === 'provider');
/** Fewer agents than this failing together may well be chance. */
const MIN_CROWD = 3;
/** Agents fall idle for reasons of their own, so it takes more, unless they are one lead's team. */
const MIN_IDLE_CROWD = { withLead: 2, without: 5 };

/** How the relay stands as a whole, counted once a tick. */
export interface Census {
  sharedConditions: Set<Condition>;
  mostFailing: boolean;
  /** The lead has someone to wait for. */
  hasTeam: boolean;
}

export function takeCensus(tx: Transaction): Census {
  const present = tx.fleet.agents.filter((agent) => (troubleOf(agent) ? !isWrittenOff(tx, agent) : isPresent(agent)));
  // A closed laptop's sessions all seem hung, which says nothing of the agents that could be restarted.
  const live = present.filter(
    (agent) => !troubleOf(agent) || hookSilence(tx, agent) < thresholdsOf(tx, agent).hungThreshold,
  );
  const team = present.filter((agent) => !isLead(tx, agent));
  const isMost = (count: number, of: Agent[], least: number): boolean => count >= least && count > of.length / 2;

  const sharedConditions = new Set(ALWAYS_SHARED);
  for (const [condition, agents] of Map.groupBy(present, troubleOf)) {
    if (condition === undefined || statusOf(condition) === 'blocked') continue;
    const isShared =
      condition === 'idle'
        ? isMost(
            agents.filter((agent) => !isLead(tx, agent)).length,
            team,
            team.length < present.length ? MIN_IDLE_CROWD.withLead : MIN_IDLE_CROWD.without,
          )
        : isMost(agents.length, present, MIN_CROWD);
    if (isShared) sharedConditions.add(condition);
  }
  return {
    sharedConditions,
    mostFailing: isMost(live.filter(isFailing).length, live, MIN_CROWD),
    hasTeam: team.length > 0,
  };
}

function isWrittenOff(tx: Transaction, agent: Agent): boolean {
  return agent.life.stage === 'dismissed' || hookSilence(tx, agent) >= HOUR;
}

function isFailing(agent: Agent): boolean {
  const trouble = troubleOf(agent);
  if (trouble === undefined || trouble === 'paused') return false;
  if (trouble === 'idle') return agent.episode !== undefined;
  return statusOf(trouble) !== 'blocked' || ALWAYS_SHARED.includes(trouble);
}
