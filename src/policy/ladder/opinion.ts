import { statusOf } from '../../conditions/index.ts';
import { aMoment } from '../../conditions/ladder.ts';
import { troubleIn } from '../../conditions/response.ts';
import { type Assessment, CONFIDENT } from '../../domain/analysis.ts';
import { dueAt, elapsed } from '../../domain/clock.ts';
import { formatDuration, SECOND } from '../../domain/duration.ts';
import { JUDGE_TIMEOUT } from '../../domain/judgement.ts';
import { withBriefTask } from '../../domain/situation.ts';
import { hash } from '../../domain/text.ts';
import type { Agent, Opinion } from '../state.ts';
import { type Transaction, thresholdsOf, wakeBy } from '../transaction.ts';

const MAX_CALLS_PER_INCIDENT = 4;
/** From this confidence up, the rules stand whatever the model says. */
const RULES_STAND = 90;
const ANSWER_MARGIN = 3 * SECOND;

/** How long an answer may take. Undefined where there is neither a key nor a host with a judge. */
export function modelTimeout({ config: { llm }, fleet }: Transaction): number | undefined {
  if (llm?.apiKey) return llm.timeout;
  return fleet.judge === undefined ? undefined : JUDGE_TIMEOUT;
}

/** The same for as long as nothing new has happened, though timers on the screen run on. */
function evidenceKey({ analysis, particulars, lastProgressAt, since }: Assessment): number {
  if (particulars.unconfirmed) return hash(JSON.stringify([particulars.subject, since]));
  const progress = analysis.condition === 'working' || analysis.condition === 'idle' ? lastProgressAt : undefined;
  return hash(JSON.stringify([analysis.condition, particulars.subject, particulars.result, progress]));
}

/** Lets a confident model overrule unsure rules. It never makes typing safe, and never licenses a restart. */
export function weighOpinion(tx: Transaction, agent: Agent, rules: Assessment): Assessment {
  const { opinion } = agent;
  if (!opinion) return rules;
  opinion.inForce = false;
  const verdict = opinion.analysis;
  const { unconfirmed, ...particulars } = rules.particulars;
  if (!verdict || opinion.key !== evidenceKey(rules)) return rules;
  if (verdict.condition === rules.analysis.condition && !unconfirmed) return rules;
  if (verdict.confidence < CONFIDENT || rules.analysis.confidence >= RULES_STAND) return rules;
  const { escalationThreshold, waitThreshold } = thresholdsOf(tx, agent);
  // "It is working" wears out when nothing new follows, so the model cannot mute an agent for good.
  const wornOut = elapsed(tx.clock, opinion.at) >= escalationThreshold;
  if (statusOf(verdict.condition) === 'working' && wornOut) return rules;
  opinion.inForce = true;
  const overdue = verdict.condition === 'paused' && elapsed(tx.clock, opinion.at) >= waitThreshold;
  const reason = overdue ? `It has waited over ${formatDuration(waitThreshold)}. ${verdict.reason}` : verdict.reason;
  return {
    ...rules,
    particulars: overdue ? { ...particulars, overdue } : particulars,
    work: verdict.condition === 'done' ? 'finished' : unconfirmed ? 'unfinished' : rules.work,
    analysis: {
      ...verdict,
      status: statusOf(verdict.condition),
      reason: `In the model's judgement: ${reason}`,
      recommendation: verdict.recommendation === 'restart' ? 'escalate' : verdict.recommendation,
      safeToType: rules.analysis.safeToType && verdict.safeToType,
    },
  };
}

/** The rules cannot tell, and the agent has shown nothing new for long enough that it matters. */
export function isUnsure(tx: Transaction, agent: Agent): boolean {
  const { assessment } = agent;
  if (assessment.analysis.confidence >= CONFIDENT || agent.process !== 'running') return false;
  const { idleThreshold, hungThreshold } = thresholdsOf(tx, agent);
  const quiet = elapsed(tx.clock, assessment.lastProgressAt ?? assessment.since);
  return assessment.work === 'unfinished' && quiet >= Math.min(idleThreshold, hungThreshold);
}

/** Asks the model, once for each piece of evidence. Returns what is known of its answer, unless it cannot be asked. */
export function askModel(tx: Transaction, agent: Agent, draft?: string): Opinion | undefined {
  if (modelTimeout(tx) === undefined || agent.opinion?.inForce) return undefined;
  const key = evidenceKey(agent.assessment);
  if (agent.opinion?.key === key) return agent.opinion;
  if (agent.modelCalls >= MAX_CALLS_PER_INCIDENT) return undefined;
  agent.modelCalls++;
  agent.opinion = { key, at: tx.now };
  tx.effects.consults.push({
    agent: agent.name,
    key,
    incidentId: agent.episode?.incidentId,
    situation: withBriefTask(tx.situation(agent.name)),
    rules: agent.assessment.analysis,
    draft,
  });
  return agent.opinion;
}

/** Asks the model, and says whether this one agent should wait for the answer. */
export function awaitOpinion(tx: Transaction, agent: Agent, draft?: string): boolean {
  const opinion = askModel(tx, agent, draft);
  if (!opinion || opinion.outcome !== undefined) return false;
  opinion.awaited = true;
  const givesUpAt = opinion.at + (modelTimeout(tx) ?? 0) + ANSWER_MARGIN;
  if (tx.now >= givesUpAt) opinion.outcome = 'no answer';
  wakeBy(tx, givesUpAt);
  return tx.now < givesUpAt;
}

/** Has the model read an ending that the rules cannot, once. Says whether its answer is still to come. */
export function awaitOpinionOnEnding(tx: Transaction, agent: Agent): boolean {
  const { particulars, since } = agent.assessment;
  if (!particulars.unconfirmed || agent.process !== 'running' || modelTimeout(tx) === undefined) return false;
  // Most endings are answered by a person within a moment, and need no call.
  const askAt = dueAt(tx.clock, since, aMoment(thresholdsOf(tx, agent)));
  wakeBy(tx, askAt);
  return tx.now < askAt || awaitOpinion(tx, agent);
}

/** Takes in the model's answer, or why there is none, unless the evidence has changed since it was asked. */
export function takeAnswer(
  tx: Transaction,
  agent: Agent | undefined,
  key: number,
  { outcome, analysis, reminder }: Pick<Opinion, 'outcome' | 'analysis' | 'reminder'>,
): void {
  if (agent?.opinion?.key !== key) return;
  Object.assign(agent.opinion, { outcome, analysis, reminder });
  if (agent.opinion.awaited) tx.fleet.wakeAt = tx.now;
}

/** The model's words for the reminder at hand. They are used once. */
export function takeWording(agent: Agent): string | undefined {
  const { opinion } = agent;
  if (!opinion || !(opinion.inForce || opinion.key === evidenceKey(agent.assessment))) return undefined;
  const { reminder } = opinion;
  opinion.reminder = undefined;
  return reminder;
}

/** Outside an incident, the allowance of calls comes back once the agent is clearly at work. */
export function renewAllowance(agent: Agent): void {
  const { assessment } = agent;
  const clearlyWell = troubleIn(assessment) === undefined && assessment.analysis.confidence >= CONFIDENT;
  if (clearlyWell && !agent.episode && !agent.opinion?.inForce) agent.modelCalls = 0;
}
