import { formatDuration } from '../../domain/duration.ts';
import { describePlace } from '../../domain/place.ts';
import { clip } from '../../domain/text.ts';
import { type AgentDetail, type AgentSummary, needsAttention } from '../../domain/views.ts';

const TASK_CHARS = 200;
const TEXT_CHARS = 1000;

// A model reads these, so times are given as lengths, and a dialog has no id or choices to answer by.

export function briefOf(relay: string, agent: AgentSummary, now: number): object {
  const { name, condition, since, reason, task, place, pending, stopped, lead } = agent;
  return {
    relay,
    name,
    condition: stopped ? 'stopped' : condition,
    for: formatDuration(now - since),
    reason: needsAttention(agent) ? reason : undefined,
    asksAPerson: pending && clip(pending.text, TASK_CHARS),
    task: task && clip(task, TASK_CHARS),
    place: place && describePlace(place),
    lead: lead || undefined,
  };
}

export function diagnosisOf(agent: AgentDetail, now: number): object {
  const { relay, analysis, situation, incident, decision, next, pending } = agent;
  return {
    ...briefOf(relay, agent, now),
    reason: agent.reason,
    asksAPerson: pending && clip(pending.text, TEXT_CHARS),
    confidence: analysis.confidence,
    evidence: analysis.evidence,
    lastWords: situation.lastMessage && clip(situation.lastMessage, TEXT_CHARS),
    lastSteps: situation.steps,
    errors: situation.errors,
    tried: incident?.tried.map(({ at, text }) => `${text} (${formatDuration(now - at)} ago)`),
    trackerDecision: decision.text,
    trackerNext: next && `${next.step} in ${formatDuration(next.at - now)}`,
  };
}
