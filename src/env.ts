import type { RelayMonitor } from '../durable-objects/relay-monitor.ts';
import type { DesktopBinding } from './notify/desktop.ts';

/** Any other variable or secret is there for the configuration's references. */
export interface Env {
  DB: D1Database;
  RELAY_MONITOR: DurableObjectNamespace<RelayMonitor>;
  EMAIL?: SendEmail;
  /** Only where the tracker runs on a person's own machine. */
  DESKTOP?: DesktopBinding;
  TRACKER_TOKEN?: string;
  TRACKER_READ_TOKEN?: string;
  TRACKER_CONFIG?: string;
  /** The tracker's own address, when `publicUrl` is not configured. `serve` sets it. */
  TRACKER_URL?: string;
  /** Encrypts the keys of relays added through the API. Without it, `TRACKER_TOKEN` does. */
  TRACKER_ENCRYPTION_KEY?: string;
  SLACK_SIGNING_SECRET?: string;
}
