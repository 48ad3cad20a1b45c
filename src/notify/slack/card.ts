import type { KnownBlock } from '@slack/web-api';
import type { Alert } from '../../domain/alert.ts';
import { formatDuration } from '../../domain/duration.ts';
import type { Incident, Severity } from '../../domain/incident.ts';
import { durationOf, headlineOf } from '../plain-text.ts';
import {
  factLines,
  footnote,
  header,
  link,
  listBlocks,
  literal,
  outputBlocks,
  roomBeside,
  type SlackMessage,
  section,
} from './blocks.ts';
import { incidentButtons } from './buttons.ts';

const MAX_NAME_CHARS = 80;
const MAX_FACT_CHARS = 250;
const MAX_NEWS_CHARS = 500;
const MAX_STEPS = 5;
const MAX_LINK_CHARS = 600;
const OUTPUT = { lines: 8, chars: 800 };
const EVIDENCE = { lines: 12, chars: 800 };

const SEVERITY_ICONS: Record<Severity, string> = { info: '🔵', warning: '🟠', critical: '🔴' };

export function iconOf({ state, severity }: Incident): string {
  if (state === 'resolved') return '✅';
  return state === 'acknowledged' ? '👀' : SEVERITY_ICONS[severity];
}

/** In the order a phone shows it: what is wrong and the sign of it, what to do, the buttons, and then the rest. */
export function incidentCard(alert: Alert, options: { link?: string; buttons: boolean }): SlackMessage {
  const { incident } = alert;
  const open = incident.state !== 'resolved';
  // An acknowledgement already shows in the line above.
  const news = alert.event === 'acknowledge' ? '' : alert.news;
  const lead = news.includes(incident.reason) ? [news] : [news, incident.reason];
  const facts = factLines(
    [
      ['Task', incident.task],
      ['Last activity', open ? alert.lastActivity : undefined],
      ['Last message', open ? alert.lastMessage : undefined],
    ],
    MAX_FACT_CHARS,
  );
  const nextSteps = alert.nextSteps
    .slice(0, MAX_STEPS)
    .map((step, at) => `${at + 1}. ${literal(step, MAX_FACT_CHARS)}`);
  const tried = alert.tried.slice(-MAX_STEPS).map((step) => `• ${literal(step, MAX_FACT_CHARS)}`);
  const evidence = open ? incident.evidence.filter((line) => line !== alert.lastActivity) : [];

  const top: KnownBlock[] = [
    header(`${iconOf(incident)} ${alert.title}`),
    footnote(standing(alert, options.link)),
    section([...lead.map((line) => literal(line, MAX_NEWS_CHARS)), ...facts].filter(Boolean).join('\n')),
  ];
  const bottom: KnownBlock[] = [
    ...outputBlocks(evidence, EVIDENCE),
    ...titled('Next steps', open ? nextSteps : []),
    ...(options.buttons ? incidentButtons(incident, alert.can) : []),
    ...titled('Already tried', tried),
    ...outputBlocks(open && !isAllEvidence(alert) ? alert.logLines : [], OUTPUT),
    footnote(
      `${open && alert.handoff ? 'A handoff is ready on the dashboard · ' : ''}Incident ${literal(incident.id, MAX_FACT_CHARS)}`,
    ),
  ];
  const agents = agentBlocks(incident, roomBeside([...top, ...bottom]));
  return { text: summaryOf(alert), blocks: [...top, ...agents, ...bottom] };
}

/** A later event. One that is read outside the incident's thread must `standAlone`, and say what it is about. */
export function eventNote(alert: Alert, standAlone: boolean, url?: string): SlackMessage {
  const news = literal(alert.news, MAX_NEWS_CHARS);
  const lines = standAlone || !news ? [summaryOf(alert), news] : [`${iconOf(alert.incident)} ${news}`];
  const text = [...lines, ...dashboardLink(url)].filter(Boolean).join('\n');
  return { text, blocks: [section(text)] };
}

/** A dialog is both the evidence and the latest output, and is shown once. */
function isAllEvidence({ logLines, incident }: Alert): boolean {
  const evidence = incident.evidence.slice(-EVIDENCE.lines).map((line) => line.trim());
  return logLines.slice(-OUTPUT.lines).every((line) => evidence.includes(line.trim()));
}

function dashboardLink(url: string | undefined): string[] {
  return url && url.length <= MAX_LINK_CHARS ? [link(url, 'Open the dashboard')] : [];
}

function summaryOf(alert: Alert): string {
  return `${iconOf(alert.incident)} ${literal(headlineOf(alert), MAX_FACT_CHARS)}`;
}

function standing(alert: Alert, url: string | undefined): string {
  const { state, severity, condition, acknowledgedBy, agent } = alert.incident;
  const acknowledged = `*Acknowledged*${acknowledgedBy ? ` by ${literal(acknowledgedBy, MAX_NAME_CHARS)}` : ''}`;
  const labels: Partial<Record<Incident['state'], string>> = { resolved: '*Resolved*', acknowledged };
  return [
    labels[state] ?? `*${severity.charAt(0).toUpperCase()}${severity.slice(1)}*`,
    literal(agent === null ? alert.relayName : `${alert.relayName} / ${agent}`, 2 * MAX_NAME_CHARS),
    `${condition} for ${formatDuration(durationOf(alert))}`,
    ...dashboardLink(url),
  ].join(' · ');
}

function titled(title: string, lines: string[]): KnownBlock[] {
  return lines.length > 0 ? [section([`*${title}*`, ...lines].join('\n'))] : [];
}

function agentBlocks({ agent, agents }: Incident, room: number): KnownBlock[] {
  if (agent !== null || agents.length === 0) return [];
  const [first, ...others] = agents.map((name) => literal(name, MAX_NAME_CHARS));
  return listBlocks([`*Agents (${agents.length}):* ${first}`, ...others], ', ', room);
}
