import type { PagerDutySettings } from '../config/channel.ts';
import type { Alert } from '../domain/alert.ts';
import { clip, oneLine } from '../domain/text.ts';
import type { Fetcher } from '../fetching.ts';
import { type Channel, PROBE_KEY, type Transition, transitionOf } from './channel.ts';
import { post } from './http.ts';
import { alertText, headlineOf } from './plain-text.ts';

const MAX_SUMMARY_CHARS = 1024;
const MAX_FIELD_CHARS = 255;
/** Keeps an event under PagerDuty's 512 KB, even where each character needs an escape. */
const MAX_DETAILS_CHARS = 60_000;

export function pagerDutyChannel({ pagerdutyApiUrl, pagerdutyRoutingKey: key }: PagerDutySettings): Channel {
  // PagerDuty shows people the whole address, so that is what some will paste.
  const url = `${pagerdutyApiUrl.replace(/\/v2(\/enqueue)?$/, '')}/v2/enqueue`;

  async function enqueue(fetcher: Fetcher, action: Transition, incidentId: string, rest: object = {}): Promise<void> {
    const body = JSON.stringify({ routing_key: key, event_action: action, dedup_key: incidentId, ...rest });
    await post(fetcher, { service: 'PagerDuty', url, body, secrets: [key] });
  }

  return {
    async send(alert, { fetch, link }) {
      const action = transitionOf(alert);
      await enqueue(fetch, action, alert.incident.id, action === 'trigger' ? triggerOf(alert, link) : {});
      return {};
    },
    async probe(fetcher) {
      await enqueue(fetcher, 'resolve', PROBE_KEY);
      return 'accepted a "resolve" for no incident; only a real page shows that the key is that of your service';
    },
  };
}

function triggerOf(alert: Alert, link: string | undefined): object {
  const { incident } = alert;
  return {
    client: 'Progress Tracker',
    client_url: link,
    links: link ? [{ href: link, text: 'Open in Progress Tracker' }] : [],
    payload: {
      summary: clip(headlineOf(alert), MAX_SUMMARY_CHARS),
      source: incident.relay,
      severity: incident.severity,
      timestamp: new Date(alert.at).toISOString(),
      component: incident.agent ? clip(oneLine(incident.agent), MAX_FIELD_CHARS) : undefined,
      class: incident.condition,
      custom_details: { details: clip(alertText(alert, link), MAX_DETAILS_CHARS), kind: alert.event, id: alert.id },
    },
  };
}
