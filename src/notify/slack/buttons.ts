import type { ActionsBlock, Button } from '@slack/web-api';
import { formatDuration, HOUR } from '../../domain/duration.ts';
import type { Incident } from '../../domain/incident.ts';
import { clip } from '../../domain/text.ts';
import { plainText } from './blocks.ts';

export const BUTTON_IDS = ['acknowledge', 'remind', 'restart', 'snooze'] as const;
export type ButtonId = (typeof BUTTON_IDS)[number];

export const SNOOZE_DURATION = HOUR;

const MAX_LABEL_CHARS = 30;
const MAX_QUESTION_CHARS = 300;
const MAX_NAME_CHARS = 30;

/** A button carries only its incident's id, so one pressed on an old message finds that the incident is over. */
export function incidentButtons(incident: Incident, can = { remind: true, restart: true }): ActionsBlock[] {
  if (incident.state === 'resolved') return [];
  const button = (id: ButtonId, label: string, more: Partial<Button> = {}): Button => ({
    type: 'button',
    action_id: id,
    value: incident.id,
    text: plainText(label, MAX_LABEL_CHARS),
    ...more,
  });
  const elements: Button[] = [];
  if (incident.state !== 'acknowledged') elements.push(button('acknowledge', 'Acknowledge', { style: 'primary' }));
  if (incident.agent !== null && can.remind) elements.push(button('remind', 'Remind'));
  if (incident.agent !== null && can.restart) {
    const question = `${clip(incident.agent, MAX_NAME_CHARS)} will be stopped and started again. A command it is running will be lost.`;
    const confirm: Button['confirm'] = {
      title: plainText('Restart this agent?', MAX_LABEL_CHARS),
      text: plainText(question, MAX_QUESTION_CHARS),
      confirm: plainText('Restart', MAX_LABEL_CHARS),
      deny: plainText('Cancel', MAX_LABEL_CHARS),
      style: 'danger',
    };
    elements.push(button('restart', 'Restart', { style: 'danger', confirm }));
  }
  elements.push(button('snooze', `Snooze ${formatDuration(SNOOZE_DURATION)}`));
  return [{ type: 'actions', elements }];
}
