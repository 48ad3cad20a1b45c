import * as z from 'zod';
import { severitySchema } from '../domain/incident.ts';
import { exactUrlSchema, urlSchema } from './url.ts';

const text = z.string().min(1);

export const channelSchema = z.strictObject({
  enabled: z.boolean().default(true),
  channel: z.enum(['slack', 'webhook', 'email', 'pagerduty']).default('webhook'),
  name: text.optional(),
  relays: z.array(text).optional(),
  minSeverity: severitySchema.optional(),
  webhookUrl: exactUrlSchema.optional(),
  slackToken: text.optional(),
  slackChannel: text.optional(),
  slackApiUrl: urlSchema.optional(),
});
export type ChannelConfig = z.infer<typeof channelSchema>;
