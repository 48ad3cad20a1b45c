import type { Context } from 'hono';
import { getCookie } from 'hono/cookie';
import { timeZoneSchema } from '../../domain/zone.ts';

/** The viewer's time zone, which the page's script leaves in a cookie. */
export function zoneOf(c: Context): string {
  return timeZoneSchema.safeParse(getCookie(c, 'tracker_zone')).data ?? 'UTC';
}
