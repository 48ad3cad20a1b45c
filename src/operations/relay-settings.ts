import * as z from 'zod';
import { relayProblems } from '../config/consistency.ts';
import { formatProblem } from '../config/error.ts';
import { type RelayConfig, relaySchema } from '../config/schema.ts';
import { OperationError } from '../domain/operation-error.ts';
import type { RelaySettings } from './relays.ts';
import { parseRequest } from './requests.ts';

/** As deep as settings go: agents, a name, spawn, a field. */
const SETTINGS_DEPTH = 4;

export const relayViewSchema = z
  .looseObject({
    id: z.string(),
    source: z.enum(['file', 'api']),
    name: z.string().optional(),
    type: z.string().optional(),
    url: z.string().optional(),
    secrets: z
      .object({ apiKey: z.boolean(), pushToken: z.boolean(), headers: z.array(z.string()) })
      .optional()
      .describe('Which secrets are set. Their values are never returned.'),
    error: z.string().optional().describe('Why the stored settings cannot be used.'),
  })
  .meta({ id: 'Relay' });
export type RelayView = z.infer<typeof relayViewSchema>;

/** `settings` adds the rest of what was written, less the secrets. */
export function viewOf(relay: RelayConfig, source: RelayView['source'], settings: RelaySettings = {}): RelayView {
  const { apiKey: _key, pushToken: _token, headers: _headers, ...rest } = settings;
  const { id, name, type, url } = relay;
  const secrets = { apiKey: !!relay.apiKey, pushToken: !!relay.pushToken, headers: Object.keys(relay.headers) };
  return { id, source, name, type, ...rest, url, secrets };
}

export function checkSettings(settings: RelaySettings): RelayConfig {
  const relay = parseRequest(relaySchema, settings);
  const problems = relayProblems(relay);
  if (problems.length > 0) throw new OperationError('bad_request', problems.map(formatProblem).join('\n'));
  return relay;
}

function isObject(value: unknown): value is RelaySettings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** JSON Merge Patch (RFC 7396): objects merge, and null removes. */
function merge(base: unknown, patch: RelaySettings, depth = SETTINGS_DEPTH): RelaySettings {
  const merged = new Map(Object.entries(isObject(base) ? base : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, isObject(value) && depth > 1 ? merge(merged.get(key), value, depth - 1) : value);
  }
  return Object.fromEntries(merged);
}

/** The stored credentials that `change` says nothing about. */
function inherited(before: RelaySettings, change: RelaySettings): string[] {
  const restated = isObject(change.headers) ? change.headers : {};
  const headers = change.headers !== null && isObject(before.headers) ? Object.keys(before.headers) : [];
  return [
    ...(before.apiKey !== undefined && change.apiKey === undefined ? ['apiKey'] : []),
    ...headers.filter((name) => !Object.hasOwn(restated, name)).map((name) => `headers.${name}`),
  ];
}

/**
 * The settings after a change. `replace` drops whatever the change leaves out but the secrets, which a client cannot
 * read back. Those never follow the relay to another address, or a change of URL would be a way to read them.
 */
export function changeSettings(before: RelaySettings, change: RelaySettings, how: 'replace' | 'merge'): RelaySettings {
  const { source: _source, secrets: _secrets, ...patch } = change;
  const { id, apiKey, pushToken, headers } = before;
  const after = merge(how === 'merge' ? before : { id, apiKey, pushToken, headers }, patch);
  if (after.id !== id) throw new OperationError('bad_request', "id: a relay's id cannot change; add a new relay");
  const carried = inherited(before, patch);
  if (checkSettings(after).url !== relaySchema.shape.url.parse(before.url) && carried.length > 0) {
    const advice = `Send ${carried.join(' and ')} again, or null to remove.`;
    throw new OperationError('bad_request', `url: stored credentials are not sent to a new address. ${advice}`);
  }
  return after;
}
