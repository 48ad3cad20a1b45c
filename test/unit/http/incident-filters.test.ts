import { expect, it } from 'vitest';
import { incidentQueryOf } from '../../../src/http/dashboard/incident-filters.ts';

it.each([
  ['America/Los_Angeles', '2030-01-07T22:00', '2030-01-08T06:00Z'],
  ['America/Los_Angeles', '2030-03-10T03:30', '2030-03-10T10:30Z'],
  ['Asia/Kolkata', '2030-01-07T00:00', '2030-01-06T18:30Z'],
])('in %s, %s is the minute from %s', (zone, local, utc) => {
  const since = Date.parse(utc);
  expect(incidentQueryOf({ from: local, to: local }, zone, 0)).toMatchObject({ since, until: since + 60_000 });
});

it.each([
  [{ from: 'last night' }, 'UTC', /from/],
  [{ from: '2030-01-08T00:00', to: '2030-01-07T00:00' }, 'UTC', /later than/],
  [{ from: '2030-01-08T00:00' }, 'Mars/Base', /time zone/],
])('refuses %j in %s', (filters, zone, message) => {
  expect(() => incidentQueryOf(filters, zone, 0)).toThrow(message);
});
