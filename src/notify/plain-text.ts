import type { Alert } from '../domain/alert.ts';
import { clip, oneLine } from '../domain/text.ts';
import { outlineOf } from './outline.ts';

const MAX_FACT_CHARS = 300;

/** How long the trouble has lasted, or did last. */
export function durationOf({ incident, at }: Alert): number {
  return Math.max(0, (incident.resolvedAt ?? at) - incident.since);
}

/** The title, with its relay. That of an incident with no one agent names the relay already. */
export function headlineOf({ title, relayName, incident }: Alert): string {
  return oneLine(incident.agent === null ? title : `${title} (${relayName})`);
}

/** The whole alert. What an agent wrote is set in, so that it cannot pass for the tracker's own words. */
export function alertText(alert: Alert, link: string | undefined): string {
  const { agent, agents } = alert.incident;
  const { quoted, lead, where, evidence, facts, output } = outlineOf(alert);
  const paragraphs = [
    [headlineOf(alert), ...setIn(quoted), ...lead.map(oneLine), ...setIn(evidence)],
    [
      ...(where ? [`Where: ${oneLine(where)}`] : []),
      ...(agent === null && agents.length > 0 ? [`Agents: ${oneLine(agents.join(', '))}`] : []),
      ...facts.map(([label, value]) => `${label}: ${clip(oneLine(value), MAX_FACT_CHARS)}`),
      ...(link ? [link] : []),
    ],
    output.length > 0 ? ['Recent output:', ...setIn(output)] : [],
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

/** For a notification, under its headline: where the agent is, and what is asked or wrong. */
export function briefText(alert: Alert): string {
  const { quoted, lead, where, evidence } = outlineOf(alert);
  return [...(where ? [oneLine(where)] : []), ...quoted, ...lead.map(oneLine), ...evidence].join('\n');
}

function setIn(lines: string[]): string[] {
  return lines.map((line) => `  | ${line}`);
}
