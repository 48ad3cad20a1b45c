import * as z from 'zod';
import { HOUR, MINUTE, startOf } from './duration.ts';

const formats = new Map<string, Intl.DateTimeFormat>();

export const timeZoneSchema = z.string().refine(isTimeZone, 'expected a time zone such as "Europe/Paris"');

function isTimeZone(name: string): boolean {
  try {
    offsetAt(0, name);
    return true;
  } catch {
    return false;
  }
}

/** How far the clocks of an IANA zone are ahead of UTC at that moment. */
export function offsetAt(at: number, timeZone: string): number {
  const key = timeZone.toLowerCase();
  const format = formats.get(key) ?? new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  formats.set(key, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(at)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

/** What the zone's clocks show, as in "2030-01-07 08:30". */
export function localTime(at: number, timeZone: string): string {
  return new Date(at + offsetAt(at, timeZone)).toISOString().slice(0, 16).replace('T', ' ');
}

/** When the local hour or day of that moment began. */
export function startOfLocal(size: number, at: number, timeZone: string): number {
  const offset = offsetAt(at, timeZone);
  const wall = startOf(size, at + offset);
  if (size === HOUR) return wall - offset;
  // The clocks may have changed since midnight, or have skipped it.
  const earlier = wall - offsetAt(wall - offset, timeZone);
  return earlier + offsetAt(earlier, timeZone) === wall || earlier > wall - offset ? earlier : wall - offset;
}
