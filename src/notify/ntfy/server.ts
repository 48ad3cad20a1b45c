import type { NtfySettings } from '../../config/channel.ts';
import type { Fetcher } from '../../fetching.ts';
import { exchange, type Outgoing, post, refusal } from '../http.ts';

export function requestTo({ ntfyUrl, ntfyToken }: NtfySettings, path: string, more: Partial<Outgoing> = {}): Outgoing {
  const headers: Record<string, string> = ntfyToken ? { Authorization: `Bearer ${ntfyToken}` } : {};
  return { service: 'ntfy', url: `${ntfyUrl}/${path}`, headers, secrets: [ntfyToken], ...more };
}

export async function publish(settings: NtfySettings, fetcher: Fetcher, message: object): Promise<void> {
  await post(fetcher, requestTo(settings, '', { body: JSON.stringify({ topic: settings.ntfyTopic, ...message }) }));
}

/** Why buttons would be unsafe or would not work, if so. Three requests, made each time since access can change. */
export async function whyNoButtons(settings: NtfySettings, fetcher: Fetcher): Promise<string | undefined> {
  const { ntfyTopic, ntfyReplyTopic } = settings;
  const statusOf = async (path: string, more: Partial<Outgoing>): Promise<number> => {
    const request = requestTo(settings, path, more);
    const reply = await exchange(fetcher, request);
    const failure = reply.status === 200 ? undefined : refusal(request, reply);
    if (failure && !failure.permanent) throw failure;
    return reply.status;
  };
  if (![401, 403].includes(await statusOf(`${ntfyTopic}/auth`, { method: 'GET', headers: {} }))) {
    return 'ntfyTopic is not private, so anybody could press them';
  }
  // A button holds no password, since every subscriber can read it.
  if ((await statusOf(`${ntfyReplyTopic}`, { body: 'check', headers: { Cache: 'no', Firebase: 'no' } })) !== 200) {
    return 'a button cannot post to ntfyReplyTopic: let everyone write to it';
  }
  if ((await statusOf(`${ntfyReplyTopic}/auth`, { method: 'GET' })) !== 200)
    return 'ntfyToken cannot read ntfyReplyTopic';
  return undefined;
}
