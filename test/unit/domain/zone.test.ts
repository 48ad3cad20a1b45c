import { expect, it } from 'vitest';
import { DAY, HOUR } from '../../../src/domain/duration.ts';
import { startOfLocal, timeZoneSchema } from '../../../src/domain/zone.ts';

it.each([
  ['America/New_York', DAY, '2026-03-08T20:00Z', '2026-03-08T05:00Z'],
  ['America/New_York', DAY, '2026-11-01T20:00Z', '2026-11-01T04:00Z'],
  ['Australia/Sydney', DAY, '2026-10-04T05:00Z', '2026-10-03T14:00Z'],
  ['Australia/Sydney', DAY, '2026-04-05T05:00Z', '2026-04-04T13:00Z'],
  // These clocks skip midnight.
  ['America/Santiago', DAY, '2026-09-06T20:00Z', '2026-09-06T04:00Z'],
  ['Asia/Beirut', DAY, '2026-03-29T12:00Z', '2026-03-28T22:00Z'],
  ['Asia/Kolkata', HOUR, '2026-01-01T10:10Z', '2026-01-01T09:30Z'],
])('in %s, the %d ms that hold %s begin at %s', (zone, size, at, start) => {
  expect(startOfLocal(size, Date.parse(at), zone)).toBe(Date.parse(start));
});

it('refuses a zone that does not exist', () => {
  expect(timeZoneSchema.safeParse('Mars/Olympus').error.message).toContain('expected a time zone');
});
