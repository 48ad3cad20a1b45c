import type { KnownBlock } from '@slack/web-api';
import { formatDuration } from '../../domain/duration.ts';
import type { Incident, Silence } from '../../domain/incident.ts';
import { withFullStop } from '../../domain/text.ts';
import { listBlocks, literal, roomBeside, type SlackMessage, section } from '../../notify/slack/blocks.ts';
import type { CommandReceipt } from '../../operations/monitor.ts';

export const MAX_NAME_CHARS = 120;
export const MAX_PHRASE_CHARS = 300;
const MAX_SENTENCE_CHARS = 1000;
const MAX_CHOICES = 20;

export function say(text: string, choices: string[] = []): SlackMessage {
  const lines = choices.slice(0, MAX_CHOICES).map((choice) => `• ${literal(choice, MAX_NAME_CHARS)}`);
  if (choices.length > MAX_CHOICES) lines.push(`… and ${choices.length - MAX_CHOICES} more`);
  const mrkdwn = [literal(text, MAX_SENTENCE_CHARS), ...lines].join('\n');
  const block = section(mrkdwn);
  return { text: block.text?.text ?? '', blocks: [block] };
}

/** A heading, and as many lines of mrkdwn as a message holds. */
export function listing(heading: string, lines: string[], after: KnownBlock[] = []): SlackMessage {
  const text = literal(heading, MAX_PHRASE_CHARS);
  const top = section(`*${text}*`);
  return { text, blocks: [top, ...listBlocks(lines, '\n', roomBeside([top, ...after])), ...after] };
}

/** What became of a command. One that was skipped or failed is never reported as done. */
export function receiptText({ action }: CommandReceipt): string {
  const what = `${action.type} ${action.agent ?? ''} on ${action.relay}`;
  const detail = action.detail ? `: ${withFullStop(action.detail)}` : '.';
  const pasts: Partial<Record<typeof action.type, string>> = {
    remind: 'Reminded',
    answer: 'Answered',
    escalate: 'Escalated',
    restart: 'Restarted',
    start: 'Started',
    stop: 'Stopped',
    message: 'Sent your message to',
  };
  switch (action.outcome) {
    case 'skipped':
      return `⚠️ Did not ${what}${detail}`;
    case 'failed':
      return `⚠️ Could not ${what}${detail}`;
    case 'queued':
      return `⏳ Queued the request to ${what}${detail}`;
    default:
      return `${pasts[action.type] ?? action.type} ${action.agent} on ${action.relay}.`;
  }
}

export function subjectOf({ relay, agent, agents }: Incident): string {
  if (agent !== null) return `${relay}/${agent}`;
  return agents.length > 0 ? `${relay} (${agents.length} agents)` : relay;
}

export function acknowledgedText(incident: Incident): string {
  return `Acknowledged by ${incident.acknowledgedBy}: ${subjectOf(incident)}, ${incident.condition}. It will not be repeated.`;
}

export function silenceText(silence: Silence, now: number): string {
  const agents = silence.agent ?? 'all agents';
  const condition = silence.condition ? ` when ${silence.condition}` : '';
  return `${agents} on ${silence.relay ?? 'every relay'}${condition}, for ${formatDuration(silence.expiresAt - now)}`;
}

export function silencedText(silence: Silence, command: string): string {
  const what = silenceText(silence, silence.createdAt);
  return `🔕 ${silence.createdBy} silenced ${what}. No alerts, reminders or restarts until then. To end it: ${command} unsilence ${silence.id}`;
}
