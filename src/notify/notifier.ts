import type { Alert } from '../domain/alert.ts';
import type { Fetcher } from '../fetching.ts';

export interface SendContext {
  fetch: Fetcher;
  /** The alert's `path` as a full address, where the tracker's own is known. */
  link?: string;
  /** What this channel returned for the incident's last alert, such as the Slack message to update. */
  ref?: string;
}

/** One configured channel. It tries once; the outbox does the retrying. */
export interface Notifier {
  /** Unique among the channels, stable while the configuration is, and free of secrets. */
  readonly name: string;
  /** Whether this channel is chosen for the alert's relay and severity. */
  wants(alert: Alert): boolean;
  /** Whether a later event is of no use to a channel that has heard of the incident. */
  ignores?(alert: Alert, ref: string | undefined): boolean;
  /** Makes at most five requests. Throws a `DeliveryError`. */
  send(alert: Alert, context: SendContext): Promise<{ ref?: string }>;
}

export class DeliveryError extends Error {
  /** Trying again cannot help until someone changes the configuration. */
  readonly permanent: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: { permanent: boolean; retryAfterMs?: number }) {
    super(message);
    this.name = 'DeliveryError';
    this.permanent = options.permanent;
    this.retryAfterMs = options.retryAfterMs;
  }
}
