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

/** The ref is the severity last sent, or this once a critical alert has replaced the first. */
const REPLACED = 'replaced';

export function pagerDutyChannel({ pagerdutyApiUrl, pagerdutyRoutingKey: key }: PagerDutySettings): Channel {
  // PagerDuty shows people the whole address, so that is what some will paste.
  const url = `${pagerdutyApiUrl.replace(/\/v2(\/enqueue)?$/, '')}/v2/enqueue`;

  async function enqueue(fetcher: Fetcher, action: Transition, dedupKey: string, rest: object = {}): Promise<void> {
    const body = JSON.stringify({ routing_key: key, event_action: action, dedup_key: dedupKey, ...rest });
    await post(fetcher, { service: 'PagerDuty', url, body, secrets: [key] });
  }

  return {
    // PagerDuty does its own repeating, and a trigger after someone has resolved an alert there opens another.
    ignores: (alert, ref) => alert.quiet === true || (alert.event === 'repeat' && !risesToCritical(alert, ref)),
    async send(alert, { fetch, link, ref }) {
      const { id, severity } = alert.incident;
      const action = transitionOf(alert);
      // An alert that is acknowledged there pages nobody again, whatever its severity, so a new one takes its place.
      const replaces = action === 'trigger' && alert.event !== 'trigger' && risesToCritical(alert, ref);
      const replaced = replaces || ref === REPLACED;
      await enqueue(
        fetch,
        action,
        replaced ? `${id}:critical` : id,
        action === 'trigger' ? triggerOf(alert, link) : {},
      );
      if (replaces) await enqueue(fetch, 'resolve', id);
      return { ref: replaced ? REPLACED : action === 'trigger' ? severity : ref };
    },
    async probe(fetcher) {
      await enqueue(fetcher, 'resolve', PROBE_KEY);
      return 'accepted a "resolve" for no incident; only a real page shows that the key is that of your service';
    },
  };
}

function risesToCritical({ incident }: Alert, ref: string | undefined): boolean {
  return incident.severity === 'critical' && ref !== 'critical' && ref !== REPLACED;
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
