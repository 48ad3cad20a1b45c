import { DAY, formatDuration } from '../domain/duration.ts';
import type { Incident, Silence } from '../domain/incident.ts';
import { OperationError } from '../domain/operation-error.ts';
import { redact } from '../domain/redact.ts';
import type { Env } from '../env.ts';
import { activeSilences, createSilence, expireSilence } from '../history/silences.ts';
import { isSilenced, patternFor } from '../policy/incidents/silences.ts';
import { audit } from './audit.ts';
import { ask, fleetStatus, requireRelay, wake, wakeAll } from './live.ts';
import type { SilenceRequest } from './operations.ts';
import { stored } from './stored.ts';

const LONGEST_SILENCE = 30 * DAY;
const MOST_SILENCES = 200;
const MOST_TRACES = 50;

function scopeOf({ relay, agent, condition }: Silence): string {
  return `${agent ?? 'every agent'} on ${relay ?? 'every relay'}${condition ? ` (${condition})` : ''}`;
}

async function announce(env: Env, silence: Silence, deed: { by: string; type: string; text: string }): Promise<void> {
  const { relay, agent } = silence;
  const [covered] = await Promise.all([
    incidentsUnder(env, silence),
    relay === undefined ? wakeAll(env) : wake(env, [relay]),
  ]);
  // A snooze of one incident is one entry, on that incident.
  const [only] = covered.length === 1 && relay !== undefined && agent !== undefined ? covered : [];
  const traces = only ? [] : covered.map(({ id, relay, agent }) => ({ relay, agent, incidentId: id }));
  await audit(env, ...[{ relay, agent, incidentId: only?.id }, ...traces].map((about) => ({ ...deed, ...about })));
}

/** The unresolved incidents that the silence covers, or did until it ended. The silence stands even if this fails. */
async function incidentsUnder(env: Env, silence: Silence): Promise<Incident[]> {
  const { relays } = await fleetStatus(env, silence.relay).catch(() => ({ relays: [] }));
  const silences = [{ ...silence, expiresAt: Infinity }];
  return relays
    .flatMap((relay) => relay.incidents.filter((incident) => isSilenced({ now: 0, relay, silences }, incident)))
    .slice(0, MOST_TRACES);
}

/** An agent's own name may hold a star, and silencing it must not silence others. */
async function agentPattern(env: Env, { relay, agent: typed }: SilenceRequest): Promise<string | undefined> {
  const agent = typed?.trim();
  if (agent === '') throw new OperationError('bad_request', 'The agent to silence is blank.');
  if (relay === undefined || !agent?.includes('*')) return agent;
  const { agents } = await ask(env, relay, (monitor) => monitor.status());
  return agents.some(({ name }) => name === agent) ? patternFor(agent) : agent;
}

export async function startSilence(env: Env, request: SilenceRequest, by: string): Promise<Silence> {
  const { relay, condition, reason, durationMs } = request;
  if (!(durationMs > 0 && durationMs <= LONGEST_SILENCE)) {
    throw new OperationError('bad_request', `A silence lasts at most ${formatDuration(LONGEST_SILENCE)}.`);
  }
  if (relay !== undefined) await requireRelay(env, relay);
  const now = Date.now();
  if ((await stored(activeSilences(env.DB, now))).length >= MOST_SILENCES) {
    throw new OperationError('too_many', `${MOST_SILENCES} silences are in force. End some, or use a pattern with *.`);
  }
  const silence: Silence = {
    id: crypto.randomUUID().slice(0, 13).replace('-', ''),
    relay,
    agent: await agentPattern(env, request),
    condition,
    reason: reason ? redact(reason) : undefined,
    createdBy: by,
    createdAt: now,
    expiresAt: now + durationMs,
  };
  await stored(createSilence(env.DB, silence));
  const text = `Silenced ${scopeOf(silence)} for ${formatDuration(durationMs)}${reason ? `: ${reason}` : ''}`;
  await announce(env, silence, { by, type: 'silence_started', text });
  return silence;
}

export async function endSilence(env: Env, id: string, by: string): Promise<Silence> {
  const silence = await stored(expireSilence(env.DB, id, Date.now()));
  if (!silence) throw new OperationError('not_found', `No silence "${id}" is in force.`);
  await announce(env, silence, { by, type: 'silence_ended', text: `Ended the silence of ${scopeOf(silence)}` });
  return silence;
}
