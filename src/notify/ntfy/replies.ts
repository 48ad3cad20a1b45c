import * as z from 'zod';
import type { NtfySettings } from '../../config/channel.ts';
import { parseJson } from '../../domain/json.ts';
import type { Pending } from '../../domain/pending.ts';
import type { Fetcher } from '../../fetching.ts';
import { derive, tokensMatch } from '../../secrets.ts';
import { post } from '../http.ts';
import { requestTo } from './server.ts';

const replySchema = z.object({ id: z.string().regex(/^\w+$/), message: z.string().default('') });

type Reply = z.infer<typeof replySchema>;

interface Choice {
  incident: string;
  pending: string;
  choice: string;
}

/** What a button posts. It is good for one choice in one dialog, and a dialog is answered once. */
export function tokenFor(secret: string, { ntfyTopic }: NtfySettings, { incident, pending, choice }: Choice): string {
  return derive(secret, 'ntfy', ntfyTopic, incident, pending, choice);
}

/** The first of the replies that is a button of this dialog. Anybody may post to the topic, so the rest are ignored. */
export function choiceOf(
  replies: Reply[],
  secret: string,
  settings: NtfySettings,
  { incident, pending }: { incident: string; pending: Pending },
): string | undefined {
  const tokens = [...pending.choices.map(({ id }) => id), 'deny'].map((choice) => ({
    choice,
    token: tokenFor(secret, settings, { incident, pending: pending.id, choice }),
  }));
  return replies.flatMap(({ message }) => tokens.filter(({ token }) => tokensMatch(token, message)))[0]?.choice;
}

/** What was posted to the reply topic after the message `since`, oldest first. It does not wait for more. */
export async function readReplies(settings: NtfySettings, fetcher: Fetcher, since = 'all'): Promise<Reply[]> {
  const path = `${settings.ntfyReplyTopic}/json?poll=1&since=${since}`;
  const { text } = await post(fetcher, requestTo(settings, path, { method: 'GET' }));
  return text.split('\n').flatMap((line) => replySchema.safeParse(parseJson(line)).data ?? []);
}
