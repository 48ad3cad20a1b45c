import { DAY, formatDuration, MINUTE } from '../../domain/duration.ts';
import { type Forecast, forecastOf } from '../../domain/forecast.ts';
import { agentPath, relayPath } from '../../domain/paths.ts';
import type { AgentSpend, Tab } from '../../domain/spend.ts';
import { CONTEXT_GAUGE } from '../../domain/usage.ts';
import { composeNotice } from '../../messages/alert.ts';
import { dollars } from '../../messages/report.ts';
import { forecastWords } from '../../messages/spending.ts';
import type { Agent } from '../state.ts';
import { nextId, recordEvent, type Transaction, thresholdsOf } from '../transaction.ts';
import { silenceOver } from './silences.ts';

/** Further off than this, or less full, a forecast is too unsure to trouble a person with. */
const WARNING = { aheadMs: 30 * MINUTE, usedPercent: 70 };
const UNTOUCHED = 'That is API-equivalent cost. Nothing has been stopped.';

/** Only an agent at work has a present rate. */
export function forecastsFor({ spend, assessment }: Agent, now: number): Forecast[] {
  if (!spend || assessment.analysis.status !== 'working') return [];
  return spend.trends.flatMap((trend) => forecastOf(trend, now) ?? []);
}

/** Tells a person, once each, of budgets passed and of what is about to run out. It does nothing to any agent. */
export function announceSpending(tx: Transaction): void {
  if (!tx.fleet.spend) return;
  for (const agent of tx.fleet.agents) {
    if (!agent.spend || agent.assessedAt !== tx.now || silenceOver(tx, agent.name, 'working')) continue;
    announceCost(tx, agent, agent.spend);
    announceForecasts(tx, agent, agent.spend, tx.fleet.spend.limitsTold);
  }
  const { today } = tx.fleet.spend;
  const budget = tx.relay.relayBudgetUsd ?? tx.config.relayBudgetUsd;
  if (silenceOver(tx, null, 'working') || !hasJustPassed(today, budget)) return;
  const title = `The agents on ${tx.relay.name ?? tx.relay.id} have passed their budget for today`;
  announce(tx, undefined, title, `They have spent ${dollars(today.costUsd)} of ${dollars(budget)}. ${UNTOUCHED}`);
}

/** True once for a tab, and again only for a limit that has been raised. A limit of 0 is none. */
function hasJustPassed(tab: Tab, limit: number | undefined): limit is number {
  if (!limit || tab.costUsd < limit || limit <= (tab.toldOf ?? 0)) return false;
  tab.toldOf = limit;
  return true;
}

function announceCost(tx: Transaction, agent: Agent, { today, sinceProgress }: AgentSpend): void {
  const { agentBudgetUsd, noProgressUsd, idleThreshold } = thresholdsOf(tx, agent);
  if (hasJustPassed(today, agentBudgetUsd)) {
    const text = `It has spent ${dollars(today.costUsd)} of ${dollars(agentBudgetUsd)}. ${UNTOUCHED}`;
    announce(tx, agent, `${agent.name} has passed its budget for today`, text);
  }
  const lasted = tx.now - sinceProgress.since;
  const isStill = lasted >= idleThreshold && (agent.assessment.lastProgressAt ?? 0) <= sinceProgress.since;
  if (isStill && agent.assessment.busy && hasJustPassed(sinceProgress, noProgressUsd)) {
    const text = `It has spent ${dollars(sinceProgress.costUsd)} in ${formatDuration(lasted)} with nothing new to show. ${UNTOUCHED}`;
    announce(tx, agent, `${agent.name} is spending without progress`, text);
  }
}

function announceForecasts(tx: Transaction, agent: Agent, spend: AgentSpend, limitsTold: Record<string, number>): void {
  const context = spend.trends.find(({ name }) => name === CONTEXT_GAUGE)?.readings.at(-1)?.[1] ?? 0;
  if (context < WARNING.usedPercent / 2) spend.contextTold = undefined;
  for (const forecast of forecastsFor(agent, tx.now)) {
    const { name, usedPercent, fullAt, resetAt } = forecast;
    if (usedPercent < WARNING.usedPercent || fullAt - tx.now > WARNING.aheadMs) continue;
    const text = forecastWords(forecast, tx.now);
    if (name === CONTEXT_GAUGE) {
      if (!tx.config.notices.context || spend.contextTold) continue;
      spend.contextTold = true;
      announce(tx, agent, `${agent.name} will soon fill its context`, text);
    } else {
      const key = `${agent.cli} ${name}`;
      if (!tx.config.notices.limits || tx.now < (limitsTold[key] ?? 0)) continue;
      limitsTold[key] = resetAt ?? tx.now + DAY;
      announce(tx, agent, `${agent.name} will soon reach a usage limit`, text);
    }
  }
}

function announce(tx: Transaction, agent: Agent | undefined, title: string, text: string): void {
  const { id: relay, name: relayName = relay } = tx.relay;
  const path = agent ? agentPath(relay, agent.name) : relayPath(relay);
  const notice = composeNotice({ id: nextId(tx), at: tx.now, relay, relayName, agent: agent?.name, title, text, path });
  tx.effects.alerts.push({ ...notice, place: agent?.place });
  recordEvent(tx, { type: 'spending', text: `${title}. ${text}`, agent: agent?.name ?? null });
}
