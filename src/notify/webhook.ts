import { createHmac } from 'node:crypto';
import type { WebhookSettings } from '../config/channel.ts';
import type { Alert } from '../domain/alert.ts';
import { SECOND } from '../domain/duration.ts';
import type { Env } from '../env.ts';
import type { Fetcher } from '../fetching.ts';
import { derive } from '../secrets.ts';
import { type Channel, PROBE_KEY, transitionOf } from './channel.ts';
import { post } from './http.ts';
import { alertText, durationOf } from './plain-text.ts';

/** Signs for a webhook that has no `webhookSecret`. A receiver that holds it learns nothing of the token. */
export function defaultWebhookSecret({ TRACKER_TOKEN }: Pick<Env, 'TRACKER_TOKEN'>): string | undefined {
  const token = TRACKER_TOKEN?.trim();
  return token ? `webhook_${derive(token, 'webhook')}` : undefined;
}

export function webhookChannel(settings: WebhookSettings, defaultSecret: string | undefined): Channel {
  const { webhookUrl: url, webhookSecret: secret = defaultSecret } = settings;

  async function deliver(fetcher: Fetcher, payload: object): Promise<number> {
    const body = JSON.stringify(payload);
    const headers = { ...settings.headers, ...(secret ? signatureHeaders(secret, body) : {}) };
    const secrets = Object.values(settings.headers).map((value) => value.split(' ').at(-1));
    return (await post(fetcher, { service: 'The webhook', url, headers, body, secrets })).status;
  }

  return {
    async send(alert, { fetch, link }) {
      await deliver(fetch, payloadOf(alert, link));
      return {};
    },
    async probe(fetcher) {
      const payload = payloadOf(probeAlert(Date.now()), undefined);
      const status = await deliver(fetcher, { ...payload, kind: 'check', text: payload.title });
      return `answered ${status} to ${secret ? 'a signed' : 'an unsigned'} "resolve" for no incident`;
    },
  };
}

/** The time is that of the attempt, so a receiver can refuse old requests and still take a late retry. */
function signatureHeaders(secret: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / SECOND));
  const digest = createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex');
  return { 'X-Tracker-Timestamp': timestamp, 'X-Tracker-Signature': `sha256=${digest}` };
}

/** Every field is always there, null where it is not known. */
function payloadOf(alert: Alert, link: string | undefined): Record<string, unknown> {
  const { incident } = alert;
  return {
    event: transitionOf(alert),
    kind: alert.notice ? 'notice' : alert.event,
    id: alert.id,
    key: incident.id,
    at: alert.at,
    relay: incident.relay,
    relayName: alert.relayName,
    agents: incident.agents,
    condition: incident.condition,
    severity: incident.severity,
    state: incident.state,
    since: incident.since,
    durationMs: durationOf(alert),
    title: alert.title,
    news: alert.news,
    text: alertText(alert, link),
    place: alert.place ?? null,
    pending: alert.pending ?? null,
    task: incident.task ?? null,
    reason: incident.reason,
    evidence: incident.evidence,
    lastActivity: alert.lastActivity ?? null,
    lastMessage: alert.lastMessage ?? null,
    logLines: alert.logLines,
    tried: alert.tried,
    nextSteps: alert.nextSteps,
    handoff: alert.handoff ?? null,
    acknowledgedBy: incident.acknowledgedBy ?? null,
    resolution: incident.resolution ?? null,
    link: link ?? null,
  };
}

/** Shaped like any other alert, so that a receiver which validates its input takes it. */
function probeAlert(at: number): Alert {
  const title = 'Progress Tracker is checking this webhook. Nothing is wrong.';
  return {
    id: `${PROBE_KEY}-${at}`,
    event: 'resolve',
    at,
    incident: {
      id: PROBE_KEY,
      relay: '',
      agent: null,
      agents: [],
      condition: 'manual',
      severity: 'info',
      state: 'resolved',
      reason: title,
      evidence: [],
      since: at,
      openedAt: at,
      tried: [],
    },
    relayName: '',
    title,
    news: title,
    logLines: [],
    tried: [],
    nextSteps: [],
    path: '/',
  };
}
