import { ladderFor } from '../conditions/response.ts';
import type { ActionRecord } from '../domain/history.ts';
import type { Incident } from '../domain/incident.ts';
import { redact } from '../domain/redact.ts';
import { withWaysOut, writeCheckIn } from '../messages/reminder.ts';
import { fromTeammate } from '../messages/teammate.ts';
import { whyNotVerbatim } from '../messages/verbatim.ts';
import { sendNews } from './incidents/alerts.ts';
import { endEpisode } from './incidents/episodes.ts';
import { incidentById, noteTried, openIncident, resolveIncident, tellPerson } from './incidents/incidents.ts';
import { dismissUnreachable } from './incidents/reachability.ts';
import { noteStep } from './jobs/credit.ts';
import {
  addAction,
  canBeMessaged,
  isReachedByRelay,
  queueMessage,
  typingObstacle,
  withdrawJobs,
  withdrawReminders,
} from './jobs/queue.ts';
import { whyNoTeammate } from './jobs/teammate.ts';
import { concludeRecovery, handoffFor, queueRestart, queueStart, strategyFor, whyNotFresh } from './ladder/restarts.ts';
import { isLaunching, isRunning, isStopped } from './life.ts';
import type { Agent, Fleet, OpenIncident } from './state.ts';
import { recordEvent, type Transaction, thresholdsOf, type World } from './transaction.ts';
import { progressedSince, troubleOf } from './trouble.ts';

const MAX_QUEUED = 5;

export type AgentCommand = { reason?: string } & (
  | { type: 'escalate' }
  | { type: 'remind'; text?: string }
  | { type: 'message'; text: string }
  | { type: 'tell'; from: string; text: string }
  | { type: 'forget' }
  | { type: 'restart'; strategy?: 'resume' | 'fresh' }
  | { type: 'start' }
  | { type: 'stop' }
);

export type CommandResult = { action: ActionRecord; incident?: Incident } | { refused: string };

/** Does what a person asks, within the same rules of safety. Budgets and silences bind only the tracker. */
export function runCommand(
  tx: Transaction,
  agent: Agent,
  command: Exclude<AgentCommand, { type: 'forget' }>,
  by: string,
): CommandResult {
  const given = command.reason ? redact(command.reason) : undefined;
  const intent = { reason: given ?? `asked by ${by}`, by };
  if (command.type === 'escalate') return escalate(tx, agent, given, by);
  const refused = whyNot(tx, agent, command.type);
  if (refused) return { refused };

  const open = incidentById(tx, agent.episode?.incidentId);
  let action: ActionRecord;
  if (command.type === 'remind') {
    const situation = { ...tx.situation(agent.name), task: agent.task };
    const body = command.text?.trim() || withWaysOut(writeCheckIn(situation));
    action = queueMessage(tx, agent, { ...intent, type: 'remind' }, { body });
    if (open && agent.episode) {
      noteStep(agent.episode, 'remind', action.id);
      noteTried(tx, open, 'remind', `Reminded ${agent.name}, asked by ${by}`);
    }
  } else if (command.type === 'message') {
    // A browser sends a form's line breaks as CR LF.
    const text = command.text.replaceAll('\r\n', '\n');
    const why = whyNotVerbatim(text);
    if (why) return { refused: `Nothing was sent to ${agent.name}: ${why}.` };
    withdrawReminders(tx, agent, 'a person spoke to it first');
    action = addAction(tx, agent, { ...intent, type: 'message' }, 'queued');
    action.text = redact(text);
    const notBefore = isReachedByRelay(agent) ? tx.now : null;
    agent.jobs.push({ kind: 'message', actionId: action.id, verbatim: text, notBefore, attempts: 0 });
  } else if (command.type === 'tell') {
    // It goes in our envelope, so that it is never taken for a person's word or a command.
    action = queueMessage(
      tx,
      agent,
      { ...intent, type: 'message' },
      { body: fromTeammate(command.from, command.text) },
    );
  } else if (command.type === 'restart') {
    const trouble = troubleOf(agent);
    const usual = trouble && ladderFor(trouble, agent.assessment, thresholdsOf(tx, agent)).restart?.strategy;
    const strategy = strategyFor(agent, command.strategy ?? usual ?? 'resume');
    const lossy = strategy === 'fresh' && whyNotFresh(tx, agent);
    if (lossy) return { refused: `${agent.name} was not restarted: ${lossy}.` };
    action = queueRestart(tx, agent, strategy, intent);
  } else if (command.type === 'start') {
    withdrawJobs(tx, agent, 'a start was asked for first', (job) => job.kind === 'message');
    action = queueStart(tx, agent, intent);
  } else {
    withdrawJobs(tx, agent, `a ${command.type} was asked for first`, (job) => job.kind === 'message');
    action = addAction(tx, agent, { ...intent, type: command.type }, 'queued');
    agent.jobs.push({ kind: command.type, actionId: action.id, runId: agent.runId, notBefore: tx.now, attempts: 0 });
  }
  return { action, incident: open?.incident };
}

/** Why a command would be refused just now, if it would. */
export function whyNot(tx: World & { fleet: Fleet }, agent: Agent, type: AgentCommand['type']): string | undefined {
  const { name, can } = agent;
  const running = isRunning(agent);
  const pending = agent.jobs.find((job) => job.kind !== 'message');
  if (thresholdsOf(tx, agent).mode === 'observe') return `${name} is in observe mode, so it is never touched.`;
  if (pending) return `A ${pending.kind} of ${name} is already under way.`;
  if (tx.fleet.outage && agent.listed) return `The relay cannot be reached: ${tx.fleet.outage.error}`;
  const barred = type === 'tell' && whyNoTeammate(agent);
  if (barred) return `Nothing was sent to ${name}: ${barred}.`;
  if (type === 'remind' || type === 'message' || type === 'tell') {
    if (!running) return `${name} is not running.`;
    if (isLaunching(agent)) return `${name} is still starting.`;
    if (!canBeMessaged(agent))
      return `This relay has no way to send ${name} a message. Start it in tmux, or with hooks installed.`;
    if (agent.jobs.length >= MAX_QUEUED) return `${name} has not yet collected its earlier messages.`;
    if (type !== 'remind' && !isReachedByRelay(agent) && agent.pushes === 'hooks' && !agent.assessment.busy) {
      return `Nothing was sent to ${name}: it is at rest, and the tracker can reach it only through its next hook.`;
    }
    const obstacle = isReachedByRelay(agent) ? typingObstacle(agent) : undefined;
    return obstacle && `Nothing was sent to ${name}: ${obstacle}.`;
  }
  if (type === 'stop') return can.stop ? undefined : `This relay cannot stop ${name}.`;
  if (type === 'start' && running) return `${name} is already running.`;
  return can.start ? undefined : `There is no way to start ${name}: it needs a "spawn" recipe, or the host program.`;
}

function escalate(tx: Transaction, agent: Agent, reason: string | undefined, by: string): CommandResult {
  const news = reason ? `Escalated by ${by}: ${reason}` : `Escalated by ${by}.`;
  const { evidence } = agent.assessment.analysis;
  const open =
    incidentById(tx, agent.episode?.incidentId) ??
    tx.fleet.incidents.find(({ incident }) => incident.condition === 'manual' && incident.agent === agent.name) ??
    openIncident(tx, {
      agents: [agent.name],
      condition: 'manual',
      severity: 'warning',
      reason: reason ?? news,
      evidence,
      task: agent.task,
      since: tx.now,
    });
  const action = addAction(tx, agent, { type: 'escalate', reason: reason ?? `asked by ${by}`, by }, 'done');
  action.incidentId = open.incident.id;
  if (agent.episode && open.incident.agent !== null) {
    agent.episode.escalatedFor.push(agent.episode.condition);
    if (agent.task !== undefined) open.handoff ??= handoffFor(tx, agent, 'fresh');
  }
  noteTried(tx, open, 'escalate', `Escalated by ${by}`);
  tellPerson(tx, open, news);
  sendNews(tx, open);
  return { action, incident: open.incident };
}

/** A person's word that an incident is over. Its agents raise it again only after they have made progress. */
export function closeIncident(tx: Transaction, open: OpenIncident, by: string): void {
  const { incident } = open;
  recordEvent(tx, { type: 'close', text: 'Closed', agent: incident.agent, by, incidentId: incident.id });
  for (const agent of tx.fleet.agents) {
    if (agent.episode?.incidentId !== incident.id) continue;
    concludeRecovery(agent, 'skipped', `the incident was closed by ${by}`);
    if (agent.life.stage === 'held') agent.life.at = tx.now;
    else if (!agent.jobs.some(({ kind, phase }) => kind !== 'message' && phase)) {
      agent.life = { stage: 'dismissed', condition: agent.episode.condition, at: tx.now };
    }
    endEpisode(tx, agent, 'closed');
  }
  if (incident.condition === 'unreachable') dismissUnreachable(tx, incident);
  if (incident.condition === 'done') Object.assign(tx.fleet.lead, { round: undefined, news: [] });
  if (incident.state !== 'resolved') resolveIncident(tx, open, 'closed');
}

/** The tracker saw nothing wrong, so it takes an acknowledgement and then progress as the end. */
export function reviewManualIncidents(tx: Transaction): void {
  for (const open of tx.fleet.incidents) {
    const { condition, acknowledgedAt, agent: name } = open.incident;
    if (condition !== 'manual') continue;
    const agent = tx.fleet.agents.find((known) => known.name === name);
    if (!agent || isStopped(agent)) resolveIncident(tx, open, 'stopped');
    else if (progressedSince(agent.assessment, acknowledgedAt ?? Infinity)) resolveIncident(tx, open, 'recovered');
  }
}
