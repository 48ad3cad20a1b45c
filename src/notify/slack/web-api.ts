import { LogLevel, WebAPIPlatformError, WebAPIRequestError, WebClient } from '@slack/web-api';
import type { SlackApiSettings } from '../../config/channel.ts';
import type { Alert } from '../../domain/alert.ts';
import { errorMessage } from '../../domain/text.ts';
import type { Fetcher } from '../../fetching.ts';
import { retryAfterMs } from '../../fetching.ts';
import type { Channel } from '../channel.ts';
import { post, quote } from '../http.ts';
import { DeliveryError, type SendContext } from '../notifier.ts';
import { section } from './blocks.ts';
import { eventNote, incidentCard } from './card.ts';

/** Slack must not fetch, or find mentions in, anything that an agent wrote. */
const INERT = { parse: 'none', link_names: false, unfurl_links: false, unfurl_media: false } as const;

const MESSAGE_GONE = ['message_not_found', 'cant_update_message', 'channel_not_found'];
const LAYOUT_REFUSED = ['invalid_blocks', 'invalid_blocks_format', 'msg_blocks_too_long', 'msg_too_long'];

const EDIT_REFUSED = [...MESSAGE_GONE, ...LAYOUT_REFUSED, 'edit_window_closed'];
const THREAD_REFUSED = [
  'restricted_action_thread_locked',
  'restricted_action_non_threadable_channel',
  'cannot_reply_to_message',
  'thread_locked',
  'thread_not_found',
  'invalid_thread_ts',
];

/** The errors that waiting cannot cure. Any other is tried again, so an unforeseen one loses no alert. */
const CURES: [RegExp, string][] = [
  [
    /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive|not_allowed_token_type)$/,
    'Set slackToken to the current bot token, which starts with "xoxb-"',
  ],
  [/^(channel_not_found|not_in_channel|is_archived)$/, 'Check slackChannel, and invite the app to it'],
  [
    /^restricted_action|_(denied|restricted|disabled|not_granted)$|^(no_permission|accesslimited|team_not_found)$/,
    'Ask a workspace admin to let the app post there',
  ],
  [/^missing_scope$/, 'Give the app the chat:write scope and reinstall it'],
  [/^(invalid_(arg|blocks)|msg_.*too_long$|no_text$|too_many_)/, 'It will not take this message'],
];

/** In a ref, in place of a dialog: the message already says how its dialog ended. */
const CLOSED = '#closed';
const SUPERSEDED = { text: 'See the newer message.', blocks: [section('See the newer message.')] };

export function slackApiChannel(settings: SlackApiSettings, buttons: boolean): Channel {
  return {
    send: (alert, context) => send(settings, alert, { ...context, buttons }).catch(rethrow),
    probe: (fetcher) => probe(settings, fetcher).catch(rethrow),
  };
}

/** The ref is the message's channel id and timestamp, then the dialog that it shows, if any. */
async function send(
  settings: SlackApiSettings,
  alert: Alert,
  context: SendContext & { buttons: boolean },
): Promise<{ ref?: string }> {
  const { chat } = clientFor(settings, context.fetch);
  const card = incidentCard(alert, { link: context.link, buttons: context.buttons, editable: true });
  const [channel, ts, shown] = context.ref?.split(' ') ?? [];
  const dialog = alert.pending && encodeURIComponent(alert.pending.id);

  // An edit goes first because it is safe to repeat, should what follows fail.
  if (channel && ts && dialog && dialog !== shown) {
    // Each dialog is a message of its own, so that buttons never change their meaning under a finger.
    if (shown !== CLOSED) await refusalOf(chat.update({ ...INERT, ...SUPERSEDED, channel, ts }), EDIT_REFUSED);
  } else if (channel && ts) {
    const edit = await refusalOf(chat.update({ ...INERT, ...card, channel, ts }), EDIT_REFUSED);
    if (alert.quiet || !MESSAGE_GONE.includes(edit ?? '')) {
      const reply = { ...INERT, ...eventNote(alert, alert.event === 'repeat'), channel, thread_ts: ts };
      const posting = chat.postMessage(alert.event === 'repeat' ? { ...reply, reply_broadcast: true } : reply);
      if (await refusalOf(posting, THREAD_REFUSED)) {
        await chat.postMessage({ ...INERT, ...eventNote(alert, true, context.link), channel });
      }
      return { ref: [channel, ts, dialog ?? (alert.quiet ? CLOSED : '')].join(' ').trim() };
    }
  }

  const target = { ...INERT, channel: settings.slackChannel };
  const posted = await chat.postMessage({ ...target, ...card }).catch((error: unknown) => {
    if (!LAYOUT_REFUSED.includes(codeOf(error) ?? '')) throw error;
    return chat.postMessage({ ...target, text: eventNote(alert, true, context.link).text });
  });
  return { ref: posted.ts && [posted.channel ?? settings.slackChannel, posted.ts, dialog].join(' ').trim() };
}

/** The error, where it is one of the `codes` that should not keep the news from being told. */
async function refusalOf(call: Promise<unknown>, codes: string[]): Promise<string | undefined> {
  try {
    await call;
    return undefined;
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (!codes.includes(code)) throw error;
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
  const cure = CURES.find(([codes]) => codes.test(code ?? ''))?.[1];
  const wait = error instanceof WebAPIPlatformError ? error.data.response_metadata?.retryAfter : undefined;
  const said = quote(code ?? errorMessage(error)) || 'an empty reply';
  throw new DeliveryError(`Slack answered: ${said}${cure ? `. ${cure}` : ''}`, {
    permanent: cure !== undefined,
    retryAfterMs: retryAfterMs(String(wait ?? ''), Date.now()),
  });
}
