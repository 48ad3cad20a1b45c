import { closest, distance } from 'fastest-levenshtein';
import { clip } from '../../domain/text.ts';
import type { RelayStatus } from '../../domain/views.ts';
import { Rejection } from './request.ts';
import { joinWords, type Word } from './words.ts';

/** A name of more words than this needs quotes. */
const MAX_NAME_WORDS = 6;
const MAX_COMPARED_CHARS = 80;

export interface AgentRef {
  relay: string;
  agent: string;
}

/** What the first words named, and the words after them. */
export type Named<Value> = Value & { rest: Word[] };

const fold = (name: string): string => name.normalize().toLowerCase();

/** How an agent is written in a command. */
export function spell({ relay, agent }: AgentRef): string {
  return /\s/.test(agent) ? `"${relay}/${agent}"` : `${relay}/${agent}`;
}

/** By id, else by name. */
export function matchRelay(relays: RelayStatus[], name: string): RelayStatus | undefined {
  const exact = relays.find((relay) => relay.id === name);
  if (exact) return exact;
  const matches = relays.filter((relay) => fold(relay.id) === fold(name) || fold(relay.name) === fold(name));
  if (matches.length > 1)
    throw ambiguous(
      name,
      matches.map((relay) => relay.id),
    );
  return matches[0];
}

export function findRelay(relays: RelayStatus[], name: string): RelayStatus {
  const relay = matchRelay(relays, name);
  if (!relay)
    throw new Rejection(
      `There is no relay "${name}".`,
      relays.map(({ id }) => id),
    );
  return relay;
}

/** Takes `agent`, `relay/agent` or `relay agent` in any case, and the longest run of words that is a name. */
export function matchAgent(relays: RelayStatus[], words: Word[]): Named<AgentRef> | undefined {
  for (let count = Math.min(words.length, MAX_NAME_WORDS); count > 0; count--) {
    const typed = joinWords(words.slice(0, count));
    const matches = [typed, typed.replace(/^@/, '')]
      .map((name) => agentsNamed(relays, name))
      .find((all) => all.length > 0);
    const [match, other] = matches ?? [];
    if (matches && other) throw ambiguous(typed, matches.map(spell));
    if (match) return { ...match, rest: words.slice(count) };
  }
  return undefined;
}

export function findAgent(relays: RelayStatus[], words: Word[]): Named<AgentRef> {
  const match = matchAgent(relays, words);
  if (match) return match;
  const all = relays.flatMap((relay) => relay.agents.map(({ name }) => ({ relay: relay.id, agent: name })));
  const [first] = words;
  if (!first) throw new Rejection('Which agent?', all.map(spell));
  const typed = matchRelay(relays, first.text) ? joinWords(words.slice(0, 2)) : first.text;
  const meant = nearest(
    typed.replace(/^[^/ ]*[/ ]/, ''),
    all.map(({ agent }) => agent),
  );
  const choices = meant === undefined ? all : all.filter(({ agent }) => fold(agent) === meant);
  const hint = meant !== undefined ? ' Did you mean this?' : all.length > 0 ? ' These are known:' : '';
  throw new Rejection(`There is no agent "${typed}".${hint}`, choices.map(spell));
}

/** Words left over may be part of a name that does not exist, as in "Worker 3", so they are refused. */
export function findOnlyAgent(relays: RelayStatus[], words: Word[]): AgentRef {
  const { rest, ...match } = findAgent(relays, words);
  if (rest.length > 0)
    throw new Rejection(`There is no agent "${joinWords(words)}". Did you mean this?`, [spell(match)]);
  return match;
}

/** An agent that the tracker is not watching, where it is clear which relay is meant. */
export function unseenAgent(relays: RelayStatus[], words: Word[]): AgentRef | undefined {
  const typed = joinWords(words);
  const [, prefix = '', agent] = /^([^/ ]+)[/ ](.+)$/.exec(typed) ?? [];
  const relay = matchRelay(relays, prefix);
  if (relay && agent) return { relay: relay.id, agent };
  const [only, other] = relays;
  return only && !other && typed ? { relay: only.id, agent: typed } : undefined;
}

/** The choice, in lower case, that `typed` could be a slip for. */
export function nearest(typed: string, choices: string[]): string | undefined {
  const text = fold(clip(typed, MAX_COMPARED_CHARS));
  if (choices.length === 0) return undefined;
  const best = closest(text, choices.map(fold));
  return distance(text, best) <= Math.max(2, text.length / 3) ? best : undefined;
}

export function ambiguous(typed: string, choices: string[]): Rejection {
  return new Rejection(`"${typed}" could be any of these, so nothing was done. Say which:`, choices);
}

function agentsNamed(relays: RelayStatus[], typed: string): AgentRef[] {
  const wanted = fold(typed);
  const matches = relays.flatMap((relay) => {
    const prefixes = ['', ...[relay.id, relay.name].flatMap((name) => [`${name}/`, `${name} `])].map(fold);
    const names = prefixes.filter((prefix) => wanted.startsWith(prefix)).map((prefix) => wanted.slice(prefix.length));
    const agents = relay.agents.filter(({ name }) => names.includes(fold(name)));
    // Case settles it within a relay, where nothing else could. Between relays it is too slight a sign to act on.
    const exact = agents.filter(({ name }) => typed.endsWith(name));
    return (exact.length > 0 ? exact : agents).map(({ name }) => ({ relay: relay.id, agent: name }));
  });
  const spelt = matches.filter(({ relay, agent }) => typed === `${relay}/${agent}`);
  return spelt.length > 0 ? spelt : matches;
}
