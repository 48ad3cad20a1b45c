import type { Alert } from '../domain/alert.ts';
import { formatDuration } from '../domain/duration.ts';
import { oneLine } from '../domain/text.ts';

/** How long the trouble has lasted, or did last. */
export function durationOf({ incident, at }: Alert): number {
  return Math.max(0, (incident.resolvedAt ?? at) - incident.since);
}

/** The title, with its relay. That of an incident with no one agent names the relay already. */
export function headlineOf({ title, relayName, incident }: Alert): string {
  return oneLine(incident.agent === null ? title : `${title} (${relayName})`);
}

/** Only what is still of use: nobody needs next steps for an incident that is over. */
export function alertText(alert: Alert, link: string | undefined): string {
  const { incident } = alert;
  const facts: [string, string | undefined][] = [
    ['Relay', alert.relayName],
    [incident.agents.length > 1 ? 'Agents' : 'Agent', incident.agents.join(', ')],
    ['Task', incident.task],
    ['Condition', `${incident.condition} for ${formatDuration(durationOf(alert))} (${incident.severity})`],
    ['Why', incident.reason],
    ['Last activity', alert.lastActivity],
    ['Last message', alert.lastMessage],
  ];
  const open = incident.state !== 'resolved';
  const paragraphs = [
    [...new Set([alert.title, alert.news].map(oneLine))].filter(Boolean),
    facts.flatMap(([label, value]) => (value ? [`${label}: ${oneLine(value)}`] : [])),
    titled('Evidence', open ? indented(incident.evidence) : []),
    titled(
      'Already tried',
      alert.tried.map((step) => `- ${oneLine(step)}`),
    ),
    titled('Next steps', open ? alert.nextSteps.map((step, index) => `${index + 1}. ${oneLine(step)}`) : []),
    link ? [link] : [],
    titled('Recent output', open ? indented(alert.logLines) : []),
    titled('Handoff', open && alert.handoff ? indented([alert.handoff]) : []),
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Lines as they were laid out, less the characters that control a terminal or reorder text. */
export function printableLines(texts: string[]): string[] {
  return texts
    .flatMap((text) => text.split(/\r?\n/))
    .map((line) => line.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, ' ').trimEnd());
}

function titled(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [`${title}:`, ...lines] : [];
}

/** So that an agent's output cannot pass for the tracker's own words. */
function indented(texts: string[]): string[] {
  return printableLines(texts).map((line) => `  | ${line}`);
}
