import type { KnownBlock } from '@slack/web-api';
import type { Alert } from '../../domain/alert.ts';
import type { Incident, Severity } from '../../domain/incident.ts';
import { outlineOf } from '../outline.ts';
import { headlineOf } from '../plain-text.ts';
import {
  factLines,
  footnote,
  header,
  link,
  listBlocks,
  literal,
  outputBlocks,
  quoteBlocks,
  roomBeside,
  type SlackMessage,
  section,
} from './blocks.ts';
import { incidentButtons } from './buttons.ts';
import { dialogForm } from './dialog.ts';

const MAX_NAME_CHARS = 80;
const MAX_FACT_CHARS = 250;
const MAX_NEWS_CHARS = 500;
const MAX_LINK_CHARS = 600;
const OUTPUT = { lines: 12, chars: 800 };
const AT_A_DIALOG = { remind: false, restart: false };

const SEVERITY_ICONS: Record<Severity, string> = { info: '🔵', warning: '🟠', critical: '🔴' };

export function iconOf({ state, severity }: Incident): string {
  if (state === 'resolved') return '✅';
  return state === 'acknowledged' ? '👀' : SEVERITY_ICONS[severity];
}

export interface CardOptions {
  link?: string;
  buttons: boolean;
  /** The message can be edited, so a dialog's buttons can be taken away when it has gone. */
  editable?: boolean;
}

/** In the order a phone shows it: what is asked or wrong, where, the buttons, and then the output. */
export function incidentCard(alert: Alert, options: CardOptions): SlackMessage {
  const { incident, pending } = alert;
  const { relay, agent } = incident;
  // An acknowledgement shows in the standing.
  const outline = outlineOf(alert.event === 'acknowledge' ? { ...alert, news: '' } : alert);
  const facts = factLines([['Where', outline.where], ...outline.facts], MAX_FACT_CHARS);
  const quote = quoteBlocks(outline.quoted);
  const answers = options.buttons && options.editable && pending?.answerable && agent !== null;
  const top: KnownBlock[] = [
    header(`${iconOf(incident)} ${alert.title}`),
    ...quote.blocks,
    ...lines(outline.lead.map((line) => literal(line, MAX_NEWS_CHARS))),
    ...outputBlocks(outline.evidence, OUTPUT),
    ...lines(facts),
  ];
  const bottom: KnownBlock[] = [
    ...(answers ? dialogForm(pending, { relay, agent }, quote.whole) : []),
    ...(options.buttons && (pending || !alert.quiet)
      ? incidentButtons(incident, pending ? AT_A_DIALOG : alert.can)
      : []),
    ...outputBlocks(outline.output, OUTPUT),
    footnote(standing(alert, options.link)),
  ];
  const agents = agentBlocks(incident, roomBeside([...top, ...bottom]));
  const asked = pending ? `\n${literal(pending.text, MAX_FACT_CHARS)}` : '';
  return { text: summaryOf(alert) + asked, blocks: [...top, ...agents, ...bottom] };
}

/** A later event. One that is read outside the incident's thread must `standAlone`, and say what it is about. */
export function eventNote(alert: Alert, standAlone: boolean, url?: string): SlackMessage {
  const news = literal(alert.news, MAX_NEWS_CHARS);
  const lines = standAlone || !news ? [summaryOf(alert), news] : [`${iconOf(alert.incident)} ${news}`];
  const text = [...lines, ...dashboardLink(url)].filter(Boolean).join('\n');
  return { text, blocks: [section(text)] };
}

function dashboardLink(url: string | undefined): string[] {
  return url && url.length <= MAX_LINK_CHARS ? [link(url, 'Open the dashboard')] : [];
}

function summaryOf(alert: Alert): string {
  return `${iconOf(alert.incident)} ${literal(headlineOf(alert), MAX_FACT_CHARS)}`;
}

function standing(alert: Alert, url: string | undefined): string {
  const { state, severity, id, acknowledgedBy } = alert.incident;
  const acknowledged = `*Acknowledged*${acknowledgedBy ? ` by ${literal(acknowledgedBy, MAX_NAME_CHARS)}` : ''}`;
  const labels: Partial<Record<Incident['state'], string>> = { resolved: '*Resolved*', acknowledged };
  return [
    ...(alert.notice ? [] : [labels[state] ?? `*${severity.charAt(0).toUpperCase()}${severity.slice(1)}*`]),
    literal(alert.relayName, MAX_NAME_CHARS),
    ...dashboardLink(url),
    ...(alert.notice ? [] : [`Incident ${literal(id, MAX_NAME_CHARS)}`]),
  ].join(' · ');
}

function lines(mrkdwn: string[]): KnownBlock[] {
  return mrkdwn.length > 0 ? [section(mrkdwn.join('\n'))] : [];
}

function agentBlocks({ agent, agents }: Incident, room: number): KnownBlock[] {
  if (agent !== null || agents.length === 0) return [];
  const [first, ...others] = agents.map((name) => literal(name, MAX_NAME_CHARS));
  return listBlocks([`*Agents (${agents.length}):* ${first}`, ...others], ', ', room);
}
