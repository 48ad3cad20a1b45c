import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Logger, LogLevel, SocketModeClient } from '@slack/socket-mode';
import { WebAPIPlatformError } from '@slack/web-api';
import { parseConfig } from '../../src/config/parse.ts';
import { within } from '../../src/deadline.ts';
import { MINUTE, SECOND } from '../../src/domain/duration.ts';
import { errorMessage } from '../../src/domain/text.ts';
import { signatureOf } from '../../src/http/slack/signature.ts';
import { Failure } from '../usage.ts';
import type { TrackerOptions } from './tracker.ts';

const CONNECT_TIMEOUT = 10 * SECOND;
const MAX_RETRY_GAP = MINUTE;
const BAD_TOKEN = ['invalid_auth', 'not_authed', 'not_allowed_token_type', 'missing_scope', 'token_revoked'];

/** The client's own lines hold whole payloads. */
const ignore = (): void => {};
const SILENT: Logger = {
  ...{ debug: ignore, info: ignore, warn: ignore, error: ignore, setLevel: ignore, setName: ignore },
  getLevel: () => LogLevel.ERROR,
};

interface SlackSocketOptions {
  appToken: string;
  slackApiUrl?: string;
  trackerUrl: string;
  signingSecret: string;
  log(level: string, text: string): void;
}

interface Envelope {
  type: string;
  body: Record<string, string>;
  ack(response?: object): Promise<void>;
}

/** In Socket Mode only this process signs requests, so any secret will do. */
export function withSigningSecret(variables: Record<string, string>): Record<string, string> {
  return variables.SLACK_APP_TOKEN
    ? { SLACK_SIGNING_SECRET: randomBytes(24).toString('hex'), ...variables }
    : variables;
}

/** Takes Slack's commands and button presses with no public address, where there is an app token. */
export async function joinSlack(
  { variables, configText, onLog }: TrackerOptions,
  trackerUrl: string,
): Promise<(() => void) | undefined> {
  const { SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret } = variables;
  if (!appToken || !signingSecret) return undefined;
  const { slackApiUrl } = parseConfig(configText, variables).alerting.find((each) => 'slackApiUrl' in each) ?? {};
  const log = (level: string, text: string): void =>
    onLog?.({ time: new Date().toISOString(), level, event: 'slack_socket', text });
  return connectSlack({ appToken, slackApiUrl, trackerUrl, signingSecret, log });
}

/** Passes an envelope to the route that Slack would have called, signed as Slack would have signed it. */
async function forward(
  { type, body, ack }: Envelope,
  { trackerUrl, signingSecret }: SlackSocketOptions,
): Promise<void> {
  if (type !== 'slash_commands' && type !== 'interactive') return ack();
  const isCommand = type === 'slash_commands';
  const form = new URLSearchParams(isCommand ? body : { payload: JSON.stringify(body) }).toString();
  const timestamp = String(Math.floor(Date.now() / SECOND));
  const response = await fetch(`${trackerUrl}/slack/${isCommand ? 'commands' : 'interactions'}`, {
    method: 'POST',
    headers: {
      'X-Slack-Request-Timestamp': timestamp,
      'X-Slack-Signature': signatureOf(signingSecret, timestamp, form),
    },
    body: form,
  });
  const answer = await response.text();
  if (!response.ok) throw new Error(`the tracker answered ${response.status}: ${answer}`);
  await ack(answer ? JSON.parse(answer) : undefined);
}

/**
 * Keeps a Socket Mode connection open until the function that it gives is called. It rejects if Slack refuses the token
 * at the start. Any other failure is logged and tried again.
 */
async function connectSlack(options: SlackSocketOptions): Promise<() => void> {
  const { appToken, slackApiUrl, log } = options;
  const stopping = new AbortController();
  const { signal } = stopping;
  const firstTry = Promise.withResolvers<void>();

  async function stayConnected(): Promise<void> {
    const client = new SocketModeClient({
      appToken,
      logger: SILENT,
      // Its own reconnecting ends in an unhandled rejection when the network is down, as after a laptop's sleep.
      autoReconnectEnabled: false,
      clientOptions: { slackApiUrl, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true },
    });
    client.on('slack_event', (envelope: Envelope) => {
      forward(envelope, options).catch((error: unknown) => log('warn', `A request failed: ${errorMessage(error)}`));
    });
    const closed = new Promise((resolve) => client.once('disconnected', resolve));
    const disconnect = (): void => void client.disconnect();
    signal.addEventListener('abort', disconnect);
    try {
      await within(CONNECT_TIMEOUT, 'Slack', client.start());
      log('info', 'Connected');
      firstTry.resolve();
      await closed;
    } finally {
      signal.removeEventListener('abort', disconnect);
      disconnect();
    }
  }

  void (async () => {
    for (let failures = 0; !signal.aborted; ) {
      try {
        await stayConnected();
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        failures++;
        const code = error instanceof WebAPIPlatformError ? error.data.error : '';
        if (BAD_TOKEN.includes(code)) {
          const cure = 'It must be an app-level token ("xapp-…") with the connections:write scope';
          firstTry.reject(new Failure(`Slack refused SLACK_APP_TOKEN (${code}). ${cure}.`));
        }
        firstTry.resolve();
        log('warn', `Not connected, so buttons and commands are not working: ${errorMessage(error ?? 'closed')}`);
      }
      await sleep(Math.min(SECOND * 2 ** (failures - 1), MAX_RETRY_GAP), undefined, { signal }).catch(ignore);
    }
  })();

  await firstTry.promise.catch((error: unknown) => {
    stopping.abort();
    throw error;
  });
  return () => stopping.abort();
}
