import { formatDuration } from '../../domain/duration.ts';
import type { Incident } from '../../domain/incident.ts';
import { incidentPath } from '../../domain/paths.ts';
import { describePlace } from '../../domain/place.ts';
import { plural } from '../../domain/text.ts';
import { needsAttention, type RelayStatus } from '../../domain/views.ts';
import type { IncidentQuery } from '../../history/incidents.ts';
import { footnote, link, literal, type SlackMessage } from '../../notify/slack/blocks.ts';
import { iconOf } from '../../notify/slack/card.ts';
import { channelWarnings } from '../channel-warnings.ts';
import { agentIcon } from './agent-commands.ts';
import { ambiguous, findOnlyAgent, findRelay, matchAgent, matchRelay, spell, unseenAgent } from './names.ts';
import { acknowledgedText, listing, MAX_NAME_CHARS, MAX_PHRASE_CHARS, say, subjectOf } from './replies.ts';
import { Rejection, requireKnown, type SlackRequest } from './request.ts';
import { joinWords, type Word } from './words.ts';

const HISTORY_LENGTH = 10;

/** What needs a person comes first, so it is what survives when the fleet is too large to list. */
export async function status(words: Word[], { operations, origin, now }: SlackRequest): Promise<SlackMessage> {
  const { relays: all, warnings } = await operations.status();
  const relays = words.length > 0 ? [findRelay(all, joinWords(words))] : all;
  if (relays.length === 0) return say(warnings[0] ?? 'No relays are configured yet.');
  const agents = relays.flatMap((relay) => relay.agents.map((agent) => ({ relay, agent })));
  const troubled = agents.filter(({ agent }) => needsAttention(agent));
  const line = ({ relay, agent }: (typeof agents)[number]): string => {
    const name = literal(`${relay.id}/${agent.name}`, MAX_NAME_CHARS);
    const why = needsAttention(agent) ? `: ${literal(agent.reason, MAX_NAME_CHARS)}` : '';
    const state = agent.stopped ? 'stopped' : `${agent.condition} for ${formatDuration(now - agent.since)}`;
    const where = agent.place ? ` · ${literal(describePlace(agent.place), MAX_NAME_CHARS)}` : '';
    return `${agentIcon(agent)} ${name} · ${state}${agent.silenced ? ' (silenced)' : ''}${where}${why}`;
  };
  const working = agents.filter(({ agent }) => agent.status === 'working').length;
  return listing(
    `${plural(agents.length, 'agent')} on ${plural(relays.length, 'relay')}: ${working} working, ${troubled.length} in trouble`,
    [
      ...warnings.map(warningLine),
      ...faultsOf(relays).map(warningLine),
      ...[...troubled, ...agents.filter(({ agent }) => !needsAttention(agent))].map(line),
    ],
    [footnote(link(origin, 'Open the dashboard'))],
  );
}

function faultsOf(relays: RelayStatus[]): string[] {
  const unreachable = relays
    .filter((relay) => !relay.reachable)
    .map(({ id, error }) => `${id} · ${error ? `unreachable: ${error}` : 'not polled yet'}`);
  return [...unreachable, ...channelWarnings(relays)];
}

function warningLine(text: string): string {
  return `⚠️ ${literal(text, MAX_PHRASE_CHARS)}`;
}

export async function history(words: Word[], { operations, origin, now }: SlackRequest): Promise<SlackMessage> {
  const query = words.length > 0 ? historyQuery((await operations.status()).relays, words) : {};
  const { incidents, warnings } = await operations.incidents({ ...query, limit: HISTORY_LENGTH });
  const scope = words.length > 0 ? ` for ${[query.relay, query.agent].filter(Boolean).join('/')}` : '';
  if (incidents.length === 0) return say(`No incidents${scope}.`, warnings);
  const lines = incidents.map((incident) => {
    const opened = link(origin + incidentPath(incident.id), `${formatDuration(now - incident.openedAt)} ago`);
    return `${iconOf(incident)} ${opened} · ${literal(subjectOf(incident), MAX_NAME_CHARS)} · ${incident.condition} · ${outcomeOf(incident)}`;
  });
  return listing(`Latest incidents${scope}`, [...warnings.map(warningLine), ...lines]);
}

/** An agent that has left the relay still has a history. */
function historyQuery(relays: RelayStatus[], words: Word[]): Pick<IncidentQuery, 'relay' | 'agent'> {
  const match = matchAgent(relays, words);
  if (match?.rest.length === 0) return { relay: match.relay, agent: match.agent };
  const relay = matchRelay(relays, joinWords(words));
  return relay ? { relay: relay.id } : (unseenAgent(relays, words) ?? { agent: joinWords(words) });
}

function outcomeOf({ state, resolution, resolvedAt, openedAt, endedBy }: Incident): string {
  if (resolvedAt === undefined) return state;
  return `${resolution ?? state} after ${formatDuration(resolvedAt - openedAt)}${endedBy ? ` (${endedBy})` : ''}`;
}

export async function acknowledge(words: Word[], { operations, by }: SlackRequest): Promise<SlackMessage> {
  const fleet = await operations.status();
  const [incident, ...others] = incidentsNamed(fleet.relays, words);
  if (!incident) {
    requireKnown(fleet);
    throw new Rejection('There is no open incident to acknowledge.');
  }
  if (others.length > 0 && words.length === 0) {
    // Names are easier than ids to type on a phone.
    const names = [incident, ...others].map(({ relay, agent }) => (agent === null ? relay : spell({ relay, agent })));
    throw new Rejection('Several incidents are waiting, so nothing was done. Say which:', [...new Set(names)]);
  }
  if (others.length > 0) {
    const choices = [incident, ...others].map((each) => `${each.id} (${subjectOf(each)}, ${each.condition})`);
    throw ambiguous(joinWords(words), choices);
  }
  return say(acknowledgedText(await operations.acknowledge(incident.id, by)));
}

/** By id, agent or relay. With no name, those that are waiting for an acknowledgement. */
function incidentsNamed(relays: RelayStatus[], words: Word[]): Incident[] {
  const open = relays.flatMap((relay) => relay.incidents);
  const waiting = open.filter((incident) => incident.state === 'escalated');
  const typed = joinWords(words);
  if (words.length === 0) return waiting;
  if (open.some(({ id }) => id === typed)) return open.filter(({ id }) => id === typed);
  if (!matchAgent(relays, words)) {
    const relay = matchRelay(relays, typed);
    if (relay) return waiting.filter((incident) => incident.relay === relay.id);
    if (typed.includes('~')) return [];
  }
  const { relay, agent } = findOnlyAgent(relays, words);
  return open.filter(
    (incident) => incident.relay === relay && (incident.agent === agent || incident.agents.includes(agent)),
  );
}
