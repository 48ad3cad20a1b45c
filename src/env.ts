import type { RelayMonitor } from '../durable-objects/relay-monitor.ts';

/** Any other variable or secret is there for the configuration's references. */
export interface Env {
  DB: D1Database;
  RELAY_MONITOR: DurableObjectNamespace<RelayMonitor>;
  EMAIL?: SendEmail;
  TRACKER_TOKEN?: string;
  TRACKER_READ_TOKEN?: string;
  TRACKER_CONFIG?: string;
  /** The tracker's own address, when `publicUrl` is not configured. `serve` sets it. */
  TRACKER_URL?: string;
  /** Encrypts the keys of relays added through the API. Without it, `TRACKER_TOKEN` does. */
  TRACKER_ENCRYPTION_KEY?: string;
  SLACK_SIGNING_SECRET?: string;
}
