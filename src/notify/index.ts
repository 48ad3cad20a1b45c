import type { EnabledChannel } from '../config/channel.ts';
import type { Config } from '../config/schema.ts';
import type { Alert } from '../domain/alert.ts';
import { type Severity, severitySchema } from '../domain/incident.ts';
import type { Env } from '../env.ts';
import type { Fetcher } from '../fetching.ts';
import type { Channel } from './channel.ts';
import { desktopChannel } from './desktop.ts';
import { emailChannel } from './email.ts';
import { DeliveryError, type Notifier } from './notifier.ts';
import { ntfyChannel } from './ntfy/index.ts';
import { pagerDutyChannel } from './pagerduty.ts';
import { slackWebhookChannel } from './slack/incoming-webhook.ts';
import { slackApiChannel } from './slack/web-api.ts';
import { defaultWebhookSecret, webhookChannel } from './webhook.ts';

type Bindings = Pick<Env, 'EMAIL' | 'DESKTOP' | 'TRACKER_TOKEN' | 'SLACK_SIGNING_SECRET'>;

export type NamedChannel = EnabledChannel & { name: string };

/** A channel with no `name` is called by its kind. The second of a name is "slack-2", and so on. */
export function enabledChannels(config: Config): NamedChannel[] {
  const taken = new Set<string>();
  return config.alerting
    .filter((channel) => channel.enabled)
    .map((channel) => {
      const base = channel.name ?? channel.channel;
      let name = base;
      for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
      taken.add(name);
      return { ...channel, name };
    });
}

export function createNotifiers(config: Config, bindings: Bindings): Notifier[] {
  const rank = (severity: Severity): number => severitySchema.options.indexOf(severity);
  const buttons = slackButtonsWork(config, bindings);
  return enabledChannels(config).map((settings) => {
    const { send, ignores } = channelFor(settings, bindings, buttons);
    const wants = ({ incident, notice }: Alert): boolean =>
      (settings.relays?.includes(incident.relay) ?? true) &&
      rank(incident.severity) >= rank(settings.minSeverity) &&
      !(notice && settings.channel === 'pagerduty');
    return { name: settings.name, wants, ignores, send };
  });
}

/** A press must be able to come back, and somebody must be allowed to make it. */
function slackButtonsWork({ slackUsers }: Config, { SLACK_SIGNING_SECRET }: Bindings): boolean {
  return slackUsers.length > 0 && Boolean(SLACK_SIGNING_SECRET?.trim());
}

/** Tries a channel without alerting anybody. */
export async function checkChannel(
  channel: EnabledChannel,
  fetcher: Fetcher,
  bindings: Bindings = {},
): Promise<{ ok: boolean; detail: string }> {
  try {
    return { ok: true, detail: await channelFor(channel, bindings, false).probe(fetcher) };
  } catch (error) {
    if (!(error instanceof DeliveryError)) throw error;
    return { ok: false, detail: error.message };
  }
}

function channelFor(settings: EnabledChannel, bindings: Bindings, buttons: boolean): Channel {
  switch (settings.channel) {
    case 'slack':
      return 'slackToken' in settings ? slackApiChannel(settings, buttons) : slackWebhookChannel(settings, buttons);
    case 'webhook':
      return webhookChannel(settings, defaultWebhookSecret(bindings));
    case 'email':
      return emailChannel(settings, bindings.EMAIL);
    case 'ntfy':
      return ntfyChannel(settings, bindings.TRACKER_TOKEN?.trim());
    case 'desktop':
      return desktopChannel(bindings.DESKTOP);
    case 'pagerduty':
      return pagerDutyChannel(settings);
  }
}
