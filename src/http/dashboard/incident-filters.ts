import * as z from 'zod';
import { MINUTE } from '../../domain/duration.ts';
import { OperationError } from '../../domain/operation-error.ts';
import { offsetAt, timeZoneSchema } from '../../domain/zone.ts';
import type { IncidentQuery } from '../../history/incidents.ts';
import { incidentQuerySchema, parseRequest } from '../../operations/requests.ts';
import { HISTORY_RANGES, RANGES, rangeAmong } from './ranges.ts';

const localTimeSchema = z.iso.datetime({ local: true, precision: -1 }).optional();
const timesSchema = z.object({ from: localTimeSchema, to: localTimeSchema, zone: timeZoneSchema });

/** When the zone's clocks show `local`, such as "2030-01-07T08:30". */
function momentOf(local: string, zone: string): number {
  const wall = Date.parse(`${local.slice(0, 16)}Z`);
  return wall - offsetAt(wall - offsetAt(wall, zone), zone);
}

/** The incidents that the filter form asks for. `to` takes in the whole of its minute. */
export function incidentQueryOf(filters: Record<string, string>, zone: string, now: number): IncidentQuery {
  const query = parseRequest(incidentQuerySchema.strip(), { ...filters, agent: filters.agent?.trim() || undefined });
  const { from, to } = parseRequest(timesSchema, { ...filters, zone });
  if (from && to && from > to) throw new OperationError('bad_request', '"From" is later than "To".');
  const range = rangeAmong(HISTORY_RANGES, filters.range);
  const since = from ? momentOf(from, zone) : range ? now - RANGES[range] : query.since;
  return { ...query, since, until: to ? momentOf(to, zone) + MINUTE : query.until };
}
