import * as z from 'zod';
import { type Severity, severitySchema } from '../domain/incident.ts';
import { exactUrlSchema, HEADER_NAME, urlSchema } from './url.ts';

const MAX_EMAIL_RECIPIENTS = 50;

const text = z.string().trim().min(1);
const token = text.regex(/^[!-~]*$/, 'expected a key with no spaces or special characters');
const topic = text.regex(/^[\w-]{1,64}$/, "expected a topic's name: up to 64 letters, digits, dashes or underscores");
const address = z
  .string()
  .trim()
  .regex(/^[^\s@<>,]+@[^\s@<>,]+$/, 'expected one address, such as "ops@example.com"');

const fieldsSchema = z.strictObject({
  enabled: z.boolean().default(true),
  channel: z.enum(['slack', 'webhook', 'email', 'pagerduty', 'ntfy', 'desktop']).optional(),
  name: text.optional(),
  relays: z.array(text).min(1, 'expected at least one relay id; leave it out for all relays').optional(),
  minSeverity: severitySchema.optional(),
  webhookUrl: exactUrlSchema
    .refine((url) => !/^https?:\/\/[^/?#]*@/i.test(url), 'expected no password in the URL; put it in "headers"')
    .optional(),
  webhookSecret: text.optional(),
  headers: z
    .record(
      z.string().regex(HEADER_NAME, 'expected a header name'),
      text.regex(/^[ -~]*$/, 'expected one line of ASCII text'),
    )
    .default({}),
  slackToken: token.optional(),
  slackChannel: text.optional(),
  slackApiUrl: urlSchema.default('https://slack.com/api'),
  emailFrom: address.optional(),
  emailTo: z
    .preprocess((to) => (typeof to === 'string' ? [to] : to), z.array(address).min(1).max(MAX_EMAIL_RECIPIENTS))
    .optional(),
  pagerdutyRoutingKey: token.optional(),
  pagerdutyApiUrl: urlSchema.default('https://events.pagerduty.com'),
  ntfyTopic: topic.optional(),
  ntfyReplyTopic: topic.optional(),
  ntfyToken: token.optional(),
  ntfyUrl: urlSchema.default('https://ntfy.sh'),
});
type Fields = z.infer<typeof fieldsSchema>;
type Kind = NonNullable<Fields['channel']>;
type Settings<Name extends Kind, Key extends keyof Fields> = { channel: Name } & Required<Pick<Fields, Key>>;

export type SlackApiSettings = Settings<'slack', 'slackToken' | 'slackChannel' | 'slackApiUrl'>;
export type SlackWebhookSettings = Settings<'slack', 'webhookUrl'>;
export type WebhookSettings = Settings<'webhook', 'webhookUrl' | 'headers'> & { webhookSecret?: string };
export type EmailSettings = Settings<'email', 'emailFrom' | 'emailTo'>;
export type PagerDutySettings = Settings<'pagerduty', 'pagerdutyRoutingKey' | 'pagerdutyApiUrl'>;
export type NtfySettings = Settings<'ntfy', 'ntfyTopic' | 'ntfyUrl'> & Pick<Fields, 'ntfyToken' | 'ntfyReplyTopic'>;
type AnySettings =
  | SlackApiSettings
  | SlackWebhookSettings
  | WebhookSettings
  | EmailSettings
  | PagerDutySettings
  | NtfySettings
  | { channel: 'desktop' };

export type EnabledChannel = { enabled: true; name?: string; relays?: string[]; minSeverity: Severity } & AnySettings;
type ChannelConfig = EnabledChannel | { enabled: false };

interface Problem {
  key: keyof Fields;
  message: string;
}

export const channelSchema = fieldsSchema.transform((fields, context): ChannelConfig => {
  if (!fields.enabled) return { enabled: false };
  const kind = fields.channel ?? inferKind(fields);
  const settings = typeof kind === 'string' ? settingsOf(kind, fields) : kind;
  if ('key' in settings) {
    context.issues.push({ code: 'custom', path: [settings.key], message: settings.message, input: undefined });
    return z.NEVER;
  }
  // Nobody wants to be paged because a team has finished.
  const minSeverity = fields.minSeverity ?? (kind === 'pagerduty' ? 'warning' : 'info');
  return { enabled: true, name: fields.name, relays: fields.relays, minSeverity, ...settings };
});

function inferKind(fields: Fields): Kind | Problem {
  const kinds = new Set<Kind>();
  if (fields.slackToken || fields.slackChannel) kinds.add('slack');
  if (fields.webhookUrl)
    kinds.add(/^https:\/\/hooks\.slack\.com\/services\//i.test(fields.webhookUrl) ? 'slack' : 'webhook');
  if (fields.emailFrom || fields.emailTo) kinds.add('email');
  if (fields.pagerdutyRoutingKey) kinds.add('pagerduty');
  if (fields.ntfyTopic) kinds.add('ntfy');
  const [kind, other] = kinds;
  if (kind && !other) return kind;
  const message = other
    ? `there are settings for both ${kind} and ${other}: name one, or make "alerting" a list with an entry for each`
    : 'expected "slack", "webhook", "email", "pagerduty", "ntfy" or "desktop" with its settings, or "enabled": false';
  return { key: 'channel', message };
}

function settingsOf(channel: Kind, fields: Fields): AnySettings | Problem {
  const needs = (key: keyof Fields, what: string): Problem => ({
    key,
    message: `the ${channel} channel needs ${what}`,
  });
  const { webhookUrl } = fields;
  switch (channel) {
    case 'slack': {
      const { slackToken, slackChannel, slackApiUrl } = fields;
      if (slackToken && slackChannel) return { channel, slackToken, slackChannel, slackApiUrl };
      if (slackToken) return needs('slackChannel', 'a place to post, such as "#agents" or a channel id');
      if (webhookUrl) return { channel, webhookUrl };
      return needs('slackToken', 'a bot token with "slackChannel", or else an incoming "webhookUrl"');
    }
    case 'webhook':
      if (!webhookUrl) return needs('webhookUrl', 'a URL to post to');
      return { channel, webhookUrl, webhookSecret: fields.webhookSecret, headers: fields.headers };
    case 'email':
      if (!fields.emailTo) return needs('emailTo', 'an address to send to, or a list of them');
      if (!fields.emailFrom)
        return needs('emailFrom', 'an address to send from, on a domain in your Cloudflare account');
      return { channel, emailFrom: fields.emailFrom, emailTo: fields.emailTo };
    case 'ntfy': {
      const { ntfyTopic, ntfyReplyTopic, ntfyToken, ntfyUrl } = fields;
      if (!ntfyTopic) return needs('ntfyTopic', 'a topic to publish to');
      if (ntfyReplyTopic === ntfyTopic) return needs('ntfyReplyTopic', 'a second topic for replies');
      if (ntfyReplyTopic && !ntfyToken)
        return needs('ntfyToken', 'a token, since only a private topic may have buttons');
      return { channel, ntfyTopic, ntfyReplyTopic, ntfyToken, ntfyUrl };
    }
    case 'desktop':
      return { channel };
    case 'pagerduty': {
      const { pagerdutyRoutingKey, pagerdutyApiUrl } = fields;
      if (!pagerdutyRoutingKey) return needs('pagerdutyRoutingKey', 'the key of an Events API v2 integration');
      return { channel, pagerdutyRoutingKey, pagerdutyApiUrl };
    }
  }
}
