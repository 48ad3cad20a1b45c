import { createHash } from 'node:crypto';
import type { NtfySettings } from '../../config/channel.ts';
import { type Alert, isForInformation } from '../../domain/alert.ts';
import type { Severity } from '../../domain/incident.ts';
import type { Pending } from '../../domain/pending.ts';
import { describePlace } from '../../domain/place.ts';
import { clip, oneLine } from '../../domain/text.ts';
import type { Channel } from '../channel.ts';
import { exchange, post } from '../http.ts';
import { DeliveryError } from '../notifier.ts';
import { dialogLines } from '../outline.ts';
import { briefText, headlineOf } from '../plain-text.ts';
import { tokenFor } from './replies.ts';
import { publish, requestTo, whyNoButtons } from './server.ts';

const MAX_ACTIONS = 3;
const MAX_TITLE_CHARS = 150;
const MAX_LABEL_CHARS = 30;
/** ntfy takes 4,095 bytes, and a character may be three. */
const MAX_MESSAGE_CHARS = 1000;
/** A phone cuts a longer notification short, with its buttons still in view. */
const IN_VIEW = { chars: 400, lines: 8 };

const PRIORITIES: Record<Severity, number> = { info: 3, warning: 4, critical: 5 };
const SILENT = 2;

/** The ref is the sequence id of the incident's notification. A message with the same one replaces it. */
export function ntfyChannel(settings: NtfySettings, secret: string | undefined): Channel {
  const { ntfyUrl, ntfyTopic, ntfyReplyTopic } = settings;
  return {
    async send(alert, { fetch, link, ref }) {
      const { incident, pending } = alert;
      const offers = pending?.answerable && ntfyReplyTopic && secret;
      const obstacle = offers ? await whyNoButtons(settings, fetch) : undefined;
      const buttons =
        offers && !obstacle
          ? choicesToOffer(alert, pending).map(({ id, label }) => ({
              action: 'http',
              label: clip(oneLine(label), MAX_LABEL_CHARS),
              url: `${ntfyUrl}/${ntfyReplyTopic}`,
              body: tokenFor(secret, settings, { incident: incident.id, pending: pending.id, choice: id }),
              clear: true,
            }))
          : [];
      const note = obstacle
        ? `No buttons: ${obstacle}.`
        : offers && !isInView(alert, pending) && 'Open it to read all.';

      // Each dialog is a notification of its own, so that buttons never change their meaning under a finger.
      const sequence = pending || !ref ? sequenceOf(alert) : ref;
      if (ref && ref !== sequence)
        await exchange(fetch, requestTo(settings, `${ntfyTopic}/${ref}`, { method: 'DELETE' }));
      await publish(settings, fetch, {
        sequence_id: sequence,
        title: clip(headlineOf(alert), MAX_TITLE_CHARS),
        message: [note, clip(briefText(alert), MAX_MESSAGE_CHARS)].filter(Boolean).join('\n') || alert.title,
        priority: isForInformation(alert) ? SILENT : PRIORITIES[incident.severity],
        click: link,
        actions: [...buttons, ...(link ? [{ action: 'view', label: 'Open', url: link }] : [])].slice(0, MAX_ACTIONS),
      });
      return { ref: sequence };
    },
    async probe(fetcher) {
      // Withdrawing a notification takes the same right as sending one.
      await post(fetcher, requestTo(settings, `${ntfyTopic}/progress-tracker-check`, { method: 'DELETE' }));
      if (!ntfyReplyTopic) return 'may publish; with no ntfyReplyTopic, alerts have no buttons to answer with';
      const obstacle = await whyNoButtons(settings, fetcher);
      if (obstacle) throw new DeliveryError(`Alerts will have no buttons: ${obstacle}`, { permanent: true });
      return 'may publish, and buttons will work; nothing was shown';
    },
  };
}

function sequenceOf({ incident, pending }: Alert): string {
  return createHash('sha256').update(`${incident.id} ${pending?.id}`).digest('hex').slice(0, 32);
}

function isInView({ place }: Alert, pending: Pending): boolean {
  const lines = [...(place ? [describePlace(place)] : []), ...dialogLines(pending)];
  return !pending.partial && lines.length <= IN_VIEW.lines && lines.join('\n').length <= IN_VIEW.chars;
}

/** Every choice or none: a few of them would pass for all. */
function choicesToOffer(alert: Alert, pending: Pending): Pending['choices'] {
  const { choices } = pending;
  const fits = isInView(alert, pending) && choices.length > 0 && choices.length <= MAX_ACTIONS;
  return fits ? choices : [{ id: 'deny', label: 'Refuse' }];
}
