import type { SlackMessage } from '../../notify/slack/blocks.ts';
import { type ButtonId, SNOOZE_DURATION } from '../../notify/slack/buttons.ts';
import { relayOfIncident } from '../../operations/monitor.ts';
import { acknowledgedText, receiptText, say, silencedText } from './replies.ts';
import { Rejection, requireKnown, requireWriteAccess, type SlackRequest } from './request.ts';

/** The incident is read afresh, so that a button on an old message never restarts an agent that has recovered. */
export async function pressButton(button: ButtonId, incidentId: string, request: SlackRequest): Promise<SlackMessage> {
  const { operations, by, command } = request;
  requireWriteAccess(request);
  const status = await operations.status(relayOfIncident(incidentId));
  requireKnown(status);
  const incident = status.relays.flatMap((relay) => relay.incidents).find(({ id }) => id === incidentId);
  if (!incident) throw new Rejection(`That incident is no longer open, so nothing was done. See "${command} status".`);
  const { relay, agent, condition } = incident;

  if (button === 'acknowledge') return say(acknowledgedText(await operations.acknowledge(incidentId, by)));
  if (button === 'snooze') {
    const snooze = { relay, agent: agent ?? undefined, condition, reason: 'Snoozed', durationMs: SNOOZE_DURATION };
    return say(silencedText(await operations.silence(snooze, by), command));
  }
  if (agent === null) throw new Rejection(`That incident is not about one agent. Use "${command} ${button} AGENT".`);
  return say(`${receiptText(await operations.command(relay, agent, { type: button }, by))} Asked by ${by}.`);
}
