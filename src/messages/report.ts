import { formatDuration, HOUR, MINUTE } from '../domain/duration.ts';
import { type AgentWork, isInTrouble, type Report, type Work, wasAtRest } from '../domain/report.ts';
import { clip, oneLine, plural } from '../domain/text.ts';
import type { Task } from '../domain/work.ts';

const LINE_CHARS = 110;
const TASKS_SHOWN = 3;
const GROUPS_SHOWN = 8;

export const OUTCOME_WORDS: Record<Task['outcome'], string> = {
  open: 'Unfinished',
  finished: 'Finished',
  ended: 'Ended',
  continued: 'Continued later',
  replaced: 'Set aside',
  stopped: 'Stopped',
  left: 'Left undone',
};

/** Agents' time is summed, so hours read better than days, and seconds matter only at first. */
export function timeSpent(ms: number): string {
  if (ms >= 24 * HOUR) return `${Math.round(ms / HOUR).toLocaleString('en')}h`;
  return formatDuration(ms < 2 * MINUTE ? ms : Math.round(ms / MINUTE) * MINUTE);
}

export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.005) return '<$0.01';
  return usd.toLocaleString('en', { style: 'currency', currency: 'USD' });
}

/** Undefined where no tokens were counted, which is not the same as none being used. */
export function tokensOf({ usage }: Work): string | undefined {
  const count = usage.inputTokens + usage.outputTokens + usage.cacheWriteTokens + usage.cacheReadTokens;
  return count > 0 ? `${count.toLocaleString('en', { notation: 'compact' })} tokens` : undefined;
}

/** It ends in a plus where some tokens have no known price. */
export function costOf(work: Work): string | undefined {
  if (work.knownCostUsd === 0) return undefined;
  return `${dollars(work.knownCostUsd)}${work.usage.costUsd === null ? '+' : ''}`;
}

export function deedsOf({ tracker }: Work): string | undefined {
  const { reminders: reminder, interrupts: interrupt, restarts: restart, alerts: alert } = tracker;
  const deeds = Object.entries({ reminder, interrupt, restart, alert }).filter(([, count]) => count > 0);
  return deeds.map(([noun, count]) => plural(count, noun)).join(', ') || undefined;
}

export function reportTitle({ since, until }: Report): string {
  const length = until - since;
  return `What the agents did in ${length <= 48 * HOUR ? timeSpent(length) : formatDuration(length)}`;
}

function timesOf(work: Work): (string | false)[] {
  const limitedMs = work.blockedMs - work.waitingMs;
  return [
    `worked ${timeSpent(work.workingMs)}`,
    work.waitingMs > 0 && `waited ${timeSpent(work.waitingMs)} for a person`,
    limitedMs > 0 && `${timeSpent(limitedMs)} at a limit`,
    work.stuckMs > 0 && `stuck ${timeSpent(work.stuckMs)}`,
    work.idleMs > 0 && `idle ${timeSpent(work.idleMs)}`,
  ];
}

function resultsOf(work: Work): (string | false | undefined)[] {
  return [
    work.tasksDone > 0 && `${plural(work.tasksDone, 'task')} done`,
    work.commits > 0 && plural(work.commits, 'commit'),
    costOf(work) ?? tokensOf(work),
  ];
}

const listed = (items: (string | false | undefined)[]): string => items.filter(Boolean).join(', ');
const line = (text: string): string => clip(oneLine(text), LINE_CHARS);

function summaryLines({ totals }: Report): string[] {
  const { tasksDone, commits, tracker } = totals;
  const [cost, tokens] = [costOf(totals), tokensOf(totals)];
  const spend = tracker.costUsd > 0 && `${dollars(tracker.costUsd)} on its own model`;
  return [
    `${plural(tasksDone, 'task')} done, ${plural(commits, 'commit')}. Agents ${listed(timesOf(totals))}.`,
    ...(tokens ? [`${tokens}, ${cost ? `${cost} API-equivalent` : 'price unknown'}.`] : []),
    `The tracker: ${listed([deedsOf(totals) ?? 'did nothing', spend])}.`,
  ];
}

function agentLines(agent: AgentWork, report: Report): string[] {
  const { name, relay, place, state, tasks } = agent;
  const where = listed([report.relays.length > 1 && relay, place?.project, place?.branch]);
  const deeds = deedsOf(agent);
  const words = tasks[0]?.lastWords;
  const [latest, ...earlier] = tasks
    .slice(0, TASKS_SHOWN)
    .map(({ outcome, text }) => line(`${OUTCOME_WORDS[outcome]}: ${text}`));
  const details = [
    state && isInTrouble(agent) && line(`! For ${timeSpent(report.until - state.from)}: ${state.reason}`),
    latest,
    words && `  "${line(words)}"`,
    ...earlier,
    listed([...timesOf(agent), ...resultsOf(agent)]) + (deeds ? `; ${deeds}` : ''),
  ];
  return ['', line(where ? `${name} (${where})` : name), ...details.flatMap((text) => (text ? `  ${text}` : []))];
}

function groupLines(title: string, groups: [name: string, work: Work][]): string[] {
  if (groups.length < 2) return [];
  const more = groups.length - GROUPS_SHOWN;
  return [
    '',
    title,
    ...groups
      .slice(0, GROUPS_SHOWN)
      .map(([name, work]) => `  ${line(name)}: ${listed([...timesOf(work), ...resultsOf(work)])}`),
    ...(more > 0 ? [`  and ${more} more`] : []),
  ];
}

/** The report as plain text, with at most `maxAgents` in detail. */
export function reportText(report: Report, maxAgents = Number.POSITIVE_INFINITY): string {
  if (report.relays.length === 0) return 'No agent was watched in this time.';
  const active = report.agents.filter((agent) => !wasAtRest(agent));
  const shown = active.slice(0, maxAgents);
  const resting = report.agents.length - active.length;
  const unlisted = report.relays.filter((relay) => !relay.listed).length;
  const left = listed([
    active.length > shown.length && plural(active.length - shown.length, 'more agent'),
    resting > 0 && `${resting} at rest throughout`,
    unlisted > 0 && `the agents of ${plural(unlisted, 'more relay')}`,
  ]);
  return [
    ...summaryLines(report),
    ...shown.flatMap((agent) => agentLines(agent, report)),
    ...(left ? ['', `Not shown: ${left}.`] : []),
    ...groupLines(
      'By project',
      report.projects.map((work) => [work.project ?? 'No project', work]),
    ),
    ...groupLines(
      'By relay',
      report.relays.map((work) => [work.relay, work]),
    ),
  ].join('\n');
}
