import type { Alert } from '../domain/alert.ts';
import { formatDuration } from '../domain/duration.ts';
import type { Incident, Resolution } from '../domain/incident.ts';
import { agentPath, incidentPath } from '../domain/paths.ts';
import type { Situation } from '../domain/situation.ts';
import { stateOf, wordsFor } from './conditions.ts';

const LOG_LINES = 15;

const RESOLUTIONS: Record<Resolution, string> = {
  recovered: 'Work has resumed',
  finished: 'The work is finished',
  stopped: 'Stopped on purpose',
  merged: 'Now part of another incident',
  closed: 'Closed by a person',
  removed: 'No longer watched',
};

export function resolutionNews({ condition, resolution = 'recovered', since, resolvedAt = since }: Incident): string {
  const isBack = condition === 'unreachable' && resolution === 'recovered';
  const what = isBack ? 'The relay can be read again' : RESOLUTIONS[resolution];
  return `${what}, after ${formatDuration(resolvedAt - since)}.`;
}

type AlertFacts = Omit<
  Alert,
  'title' | 'lastActivity' | 'lastMessage' | 'logLines' | 'tried' | 'nextSteps' | 'path'
> & {
  situation?: Situation;
  /** When the present condition began, if the incident opened with another. */
  changedAt?: number;
  /** The agent has been restarted, and has yet to show whether that helped. */
  restarted?: boolean;
};

export function composeAlert({ situation, changedAt, restarted, ...facts }: AlertFacts): Alert {
  const { incident, at } = facts;
  return {
    ...facts,
    title: titleOf(facts, changedAt ?? incident.since, restarted),
    lastActivity: situation?.lastActivity,
    lastMessage: situation?.lastMessage ?? situation?.messages.at(-1)?.text,
    logLines: (situation?.logLines ?? []).filter((line) => line.trim()).slice(-LOG_LINES),
    tried: incident.tried
      .filter(({ step }) => step !== 'escalate')
      .map((step) => `${step.text} (${step.at < at - 1000 ? `${formatDuration(at - step.at)} ago` : 'just now'})`),
    nextSteps: restarted ? [] : nextStepsOf(facts),
    path: incident.agent === null ? incidentPath(incident.id) : agentPath(incident.relay, incident.agent),
  };
}

function nextStepsOf({ incident, pending, quiet, handoff, can }: AlertFacts): string[] {
  if (pending) return pending.answerable ? [] : ['Answer it at its terminal.'];
  if (quiet) return [];
  const restart = can?.restart
    ? 'A handoff is ready, should you restart it.'
    : 'The tracker cannot restart it, but has a handoff ready for you to give it.';
  return [wordsFor(incident.condition).nextStep, handoff && restart].filter((step): step is string => !!step);
}

type NoticeFacts = Pick<Alert, 'id' | 'at' | 'relayName' | 'title' | 'path'> & {
  relay: string;
  agent?: string;
  text: string;
};

/** A message that is about no incident. It goes to the channels that take `info`. */
export function composeNotice({ relay, agent, text, ...facts }: NoticeFacts): Alert {
  const { id, at, title } = facts;
  const incident: Incident = {
    id,
    relay,
    agent: agent ?? null,
    agents: agent === undefined ? [] : [agent],
    condition: 'done',
    severity: 'info',
    state: 'resolved',
    reason: title,
    evidence: [],
    since: at,
    openedAt: at,
    tried: [],
  };
  return { ...facts, event: 'trigger', notice: true, incident, news: text, logLines: [], tried: [], nextSteps: [] };
}

function titleOf({ incident, relayName, at, quiet, pending }: AlertFacts, since: number, restarted = false): string {
  const { agents, condition, resolvedAt } = incident;
  const many = agents.length > 1;
  const subject = many ? `${agents.length} agents on ${relayName}` : (agents[0] ?? `Relay ${relayName}`);
  const lasted = (resolvedAt ?? at) - since;
  const state = condition === 'exited' && resolvedAt !== undefined ? 'down' : stateOf(condition);
  if (resolvedAt !== undefined) return `${subject} ${many ? 'were' : 'was'} ${state} for ${formatDuration(lasted)}`;
  if (restarted) return `${subject} was restarted after ${condition === 'exited' ? 'it exited' : `being ${state}`}`;
  if (quiet && !pending) return `${subject} was ${state}`;
  if (lasted < 1000 || condition === 'manual') return `${subject} ${many ? 'are' : 'is'} ${state}`;
  if (condition === 'exited') return `${subject} exited ${formatDuration(lasted)} ago`;
  return `${subject} ${many ? 'have' : 'has'} been ${state} for ${formatDuration(lasted)}`;
}
