import { LogLevel, WebAPIPlatformError, WebAPIRequestError, WebClient } from '@slack/web-api';
import type { SlackApiSettings } from '../../config/channel.ts';
import type { Alert } from '../../domain/alert.ts';
import { errorMessage } from '../../domain/text.ts';
import type { Fetcher } from '../../fetching.ts';
import { retryAfterMs } from '../../fetching.ts';
import type { Channel } from '../channel.ts';
import { post, quote } from '../http.ts';
import { DeliveryError, type SendContext } from '../notifier.ts';
import { eventNote, incidentCard } from './card.ts';

/** Slack must not fetch, or find mentions in, anything that an agent wrote. */
const INERT = { parse: 'none', link_names: false, unfurl_links: false, unfurl_media: false } as const;

const MESSAGE_GONE = ['message_not_found', 'cant_update_message', 'channel_not_found'];
const LAYOUT_REFUSED = ['invalid_blocks', 'invalid_blocks_format', 'msg_blocks_too_long', 'msg_too_long'];

const NEW_TOKEN = 'Set slackToken to the current bot token, which starts with "xoxb-"';
const INVITE = 'Check slackChannel, and invite the app to it';
/** The errors that waiting cannot cure. Any other is tried again, so an unforeseen one loses no alert. */
const CURES = new Map([
  ...['invalid_auth', 'not_authed', 'token_revoked', 'token_expired', 'account_inactive', 'not_allowed_token_type'].map(
    (code) => [code, NEW_TOKEN] as const,
  ),
  ...['channel_not_found', 'not_in_channel', 'is_archived'].map((code) => [code, INVITE] as const),
  ...['restricted_action', 'restricted_action_read_only_channel', 'no_permission', 'access_denied'].map(
    (code) => [code, 'Ask a workspace admin to let the app post there'] as const,
  ),
  ['missing_scope', 'Give the app the chat:write scope and reinstall it'],
]);

export function slackApiChannel(settings: SlackApiSettings, buttons: boolean): Channel {
  return {
    send: (alert, context) => send(settings, alert, { ...context, buttons }).catch(rethrow),
    probe: (fetcher) => probe(settings, fetcher).catch(rethrow),
  };
}

/** The ref is the message's channel id and timestamp. */
async function send(
  settings: SlackApiSettings,
  alert: Alert,
  context: SendContext & { buttons: boolean },
): Promise<{ ref?: string }> {
  const { chat } = clientFor(settings, context.fetch);
  const card = incidentCard(alert, { link: context.link, buttons: context.buttons });
  const [channel, ts] = context.ref?.split(' ') ?? [];

  // The edit goes first because it is safe to repeat, should the reply fail.
  const edit = channel && ts ? await refusalOf(chat.update({ ...INERT, ...card, channel, ts })) : undefined;
  if (channel && ts && !MESSAGE_GONE.includes(edit ?? '')) {
    const reply = { ...INERT, ...eventNote(alert, alert.event === 'repeat'), channel, thread_ts: ts };
    await chat.postMessage(alert.event === 'repeat' ? { ...reply, reply_broadcast: true } : reply);
    return { ref: context.ref };
  }

  const target = { ...INERT, channel: settings.slackChannel };
  const posted = await chat.postMessage({ ...target, ...card }).catch((error: unknown) => {
    if (!LAYOUT_REFUSED.includes(codeOf(error) ?? '')) throw error;
    return chat.postMessage({ ...target, text: eventNote(alert, true, context.link).text });
  });
  return { ref: posted.ts ? `${posted.channel ?? settings.slackChannel} ${posted.ts}` : undefined };
}

/** Why an edit can never be made, where that should not keep the news from being told. */
async function refusalOf(edit: Promise<unknown>): Promise<string | undefined> {
  try {
    await edit;
    return undefined;
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (![...MESSAGE_GONE, ...LAYOUT_REFUSED, 'edit_window_closed'].includes(code)) throw error;
    return code;
  }
}

async function probe(settings: SlackApiSettings, fetcher: Fetcher): Promise<string> {
  const client = clientFor(settings, fetcher);
  const { team, user } = await client.auth.test();
  // An empty message is never posted, but can draw an error about the scope or the channel.
  await client.chat.postMessage({ channel: settings.slackChannel, text: '' }).catch((error: unknown) => {
    if (codeOf(error) !== 'no_text') throw error;
  });
  return `signed in${user && team ? ` to ${quote(team)} as ${quote(user)}` : ''}; nothing was posted`;
}

/** The SDK would retry for half an hour with no timeout. Its requests go through `post`, like every channel's. */
function clientFor({ slackToken, slackApiUrl }: SlackApiSettings, fetcher: Fetcher): WebClient {
  return new WebClient(slackToken, {
    slackApiUrl,
    retryConfig: { retries: 0 },
    logLevel: LogLevel.ERROR,
    async fetch(url, { headers, body } = {}) {
      const request = { service: 'Slack', url: String(url), headers, body: body as string, secrets: [slackToken] };
      const reply = await post(fetcher, request);
      return new Response(reply.text, { headers: { 'Retry-After': reply.headers.get('Retry-After') ?? '' } });
    },
  });
}

function codeOf(error: unknown): string | undefined {
  return error instanceof WebAPIPlatformError ? String(error.data.error ?? '') : undefined;
}

function rethrow(error: unknown): never {
  if (error instanceof WebAPIRequestError && error.original instanceof DeliveryError) throw error.original;
  const code = codeOf(error);
  const cure = CURES.get(code ?? '');
  const wait = error instanceof WebAPIPlatformError ? error.data.response_metadata?.retryAfter : undefined;
  const said = quote(code ?? errorMessage(error)) || 'an empty reply';
  throw new DeliveryError(`Slack answered: ${said}${cure ? `. ${cure}` : ''}`, {
    permanent: cure !== undefined,
    retryAfterMs: retryAfterMs(String(wait ?? ''), Date.now()),
  });
}
