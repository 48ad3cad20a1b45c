import { SECOND } from '../../domain/duration.ts';

export const REFRESH_INTERVAL = 5 * SECOND;
const REFRESH_MS_PER_RELAY = 300;

/** A refresh of the fleet page asks every relay's object, so a large fleet is refreshed less often. */
export function fleetRefreshInterval(relays: number): number {
  return Math.max(REFRESH_INTERVAL, relays * REFRESH_MS_PER_RELAY);
}
