import type { SlackWebhookSettings } from '../../config/channel.ts';
import { isForInformation } from '../../domain/alert.ts';
import type { Channel } from '../channel.ts';
import { exchange, type Outgoing, post, refusal } from '../http.ts';
import { eventNote, incidentCard } from './card.ts';

const EMPTY_MESSAGE_REPLY = /no_text|missing_text|invalid_payload/;

/** An incoming webhook can neither edit nor thread, so news is a new card, and any other later event is a short note. */
export function slackWebhookChannel({ webhookUrl }: SlackWebhookSettings, buttons: boolean): Channel {
  const request = (message: object): Outgoing => ({ service: 'Slack', url: webhookUrl, body: JSON.stringify(message) });
  return {
    ignores: ({ quiet = false }) => quiet,
    async send(alert, { fetch, link, ref }) {
      const full = alert.event === 'repeat' ? ref === undefined : !isForInformation(alert);
      const message = full ? incidentCard(alert, { link, buttons }) : eventNote(alert, true, link);
      await post(fetch, request({ ...message, unfurl_links: false, unfurl_media: false }));
      return { ref: 'posted' };
    },
    async probe(fetcher) {
      // A live webhook refuses an empty message in words that a dead one does not use.
      const empty = request({});
      const reply = await exchange(fetcher, empty);
      const live = reply.status === 200 || (reply.status === 400 && EMPTY_MESSAGE_REPLY.test(reply.text));
      if (!live) throw refusal(empty, reply);
      return 'the incoming webhook is live; nothing was posted';
    },
  };
}
