import type { Alert } from '../domain/alert.ts';
import { formatDuration } from '../domain/duration.ts';
import type { Incident, IncidentCondition, Resolution } from '../domain/incident.ts';
import { agentPath, incidentPath } from '../domain/paths.ts';
import type { Situation } from '../domain/situation.ts';
import { stateOf } from './conditions.ts';

const LOG_LINES = 15;

const LOOK = "Open the agent's page and read its last output.";
const RESTART = 'If it cannot go on, restart it; the handoff is ready.';
const RESTART_BY_HAND = 'If it cannot go on, start it again on its machine; the tracker has no way to.';

const NEXT_STEPS: Partial<Record<IncidentCondition, string[]>> = {
  done: ['Give the team more work, or stop the agents that you no longer need.'],
  asking: ['Read its question.', 'Answer at its terminal, or send the answer as a reminder if no dialog is open.'],
  permission_prompt: ['Read what it wants to do.', 'Approve or refuse at its terminal; the tracker never will.'],
  unsent_input: ['Go to its terminal.', 'Send or clear the text in its input box.'],
  auth: ["Sign the CLI in again, or replace its key, on the agents' machine.", 'Then remind the agents to resume.'],
  quota: ['Add credit, or raise the spend limit, with the provider.', 'Then remind the agents to resume.'],
  rate_limited: [
    'Nothing, if you can wait: work is resumed when the limit clears.',
    'To go on sooner, raise the limit.',
  ],
  api_errors: ["Check the provider's status page.", 'Remind the agent once the API is back.'],
  loop: [LOOK, 'Tell it what to try instead.', RESTART],
  error_loop: ['Read the error: it may need something only you can give.', 'Fix that, or say what to try.', RESTART],
  regression: ['Compare its changes with the last good commit.', 'Tell it what to undo.'],
  hung: ['See whether its command is waiting for input.', 'End that command at its terminal.', RESTART],
  context_full: ['Reminders cannot help: it needs a new conversation.', RESTART],
  minimal_replies: [LOOK, RESTART],
  silent: ['Check that its process and its machine are still up.', RESTART],
  memory: ['Look for a runaway process that it started.', RESTART],
  exited: [LOOK, 'Close this incident if it was meant to end.', RESTART],
  unreachable: [
    'Check that the relay, and any tunnel or host program in front of it, is running.',
    'Check its url and apiKey: a broker can change both when it restarts.',
    'Run "progress-tracker check".',
  ],
  manual: [LOOK, 'Acknowledge this, so that others know it is in hand.'],
};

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

type AlertFacts = Pick<Alert, 'id' | 'event' | 'at' | 'incident' | 'relayName' | 'news' | 'handoff' | 'can'> & {
  situation?: Situation;
  /** When the present condition began, if the incident opened with another. */
  changedAt?: number;
};

export function composeAlert({ situation, changedAt, ...facts }: AlertFacts): Alert {
  const { incident, at } = facts;
  return {
    ...facts,
    title: titleOf(facts, changedAt ?? incident.since),
    lastActivity: situation?.lastActivity,
    lastMessage: situation?.lastMessage ?? situation?.messages.at(-1)?.text,
    logLines: (situation?.logLines ?? []).filter((line) => line.trim()).slice(-LOG_LINES),
    tried: incident.tried
      .filter(({ step }) => step !== 'escalate')
      .map((step) => `${step.text} (${step.at < at - 1000 ? `${formatDuration(at - step.at)} ago` : 'just now'})`),
    nextSteps: (NEXT_STEPS[incident.condition] ?? [LOOK, 'Tell it what to do next.', RESTART]).map((step) =>
      step === RESTART && facts.can?.restart === false ? RESTART_BY_HAND : step,
    ),
    path: incident.agent === null ? incidentPath(incident.id) : agentPath(incident.relay, incident.agent),
  };
}

function titleOf({ incident, relayName, at }: Pick<Alert, 'incident' | 'relayName' | 'at'>, since: number): string {
  const { agents, condition, resolvedAt } = incident;
  const many = agents.length > 1;
  const subject = many ? `${agents.length} agents on ${relayName}` : (agents[0] ?? `Relay ${relayName}`);
  const lasted = (resolvedAt ?? at) - since;
  const state = condition === 'exited' && resolvedAt !== undefined ? 'down' : stateOf(condition);
  if (resolvedAt !== undefined) return `${subject} ${many ? 'were' : 'was'} ${state} for ${formatDuration(lasted)}`;
  if (lasted < 1000 || condition === 'manual') return `${subject} ${many ? 'are' : 'is'} ${state}`;
  if (condition === 'exited') return `${subject} exited ${formatDuration(lasted)} ago`;
  return `${subject} ${many ? 'have' : 'has'} been ${state} for ${formatDuration(lasted)}`;
}
