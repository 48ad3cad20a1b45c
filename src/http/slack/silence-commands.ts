import { parseDuration } from '../../config/duration.ts';
import { incidentConditionSchema } from '../../domain/incident.ts';
import type { RelayStatus } from '../../domain/views.ts';
import { literal, type SlackMessage } from '../../notify/slack/blocks.ts';
import { SNOOZE_DURATION } from '../../notify/slack/buttons.ts';
import type { SilenceRequest } from '../../operations/operations.ts';
import { findAgent, findRelay, matchAgent, matchRelay, type Named } from './names.ts';
import { listing, MAX_PHRASE_CHARS, say, silencedText, silenceText } from './replies.ts';
import { Rejection, requireWriteAccess, type SlackRequest } from './request.ts';
import { joinWords, textOf, type Word } from './words.ts';

type Matchers = Pick<SilenceRequest, 'relay' | 'agent' | 'condition'>;

const UNIT = /^(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)$/i;

/** With no words it lists the silences, which anybody may do. */
export async function silence(words: Word[], request: SlackRequest): Promise<SlackMessage> {
  const { operations, by, command } = request;
  if (words.length === 0) return listSilences(request);
  requireWriteAccess(request);
  const wanted = readSilence((await operations.status()).relays, words);
  return say(silencedText(await operations.silence(wanted, by), command));
}

export async function unsilence([id]: Word[], request: SlackRequest): Promise<SlackMessage> {
  if (!id) throw new Rejection(`Which silence? "${request.command} silence" lists them with their ids.`);
  const ended = await request.operations.endSilence(id.text, request.by);
  return say(`Ended the silence ${ended.id}.`);
}

async function listSilences({ operations, command, now }: SlackRequest): Promise<SlackMessage> {
  const silences = await operations.silences();
  if (silences.length === 0) return say(`Nothing is silenced. To add a silence: ${command} silence AGENT 1h`);
  const lines = silences.map((each) => {
    const reason = each.reason ? `: ${each.reason}` : '';
    return `🔕 ${literal(`${each.id} · ${silenceText(each, now)} · by ${each.createdBy}${reason}`, MAX_PHRASE_CHARS)}`;
  });
  return listing('Silences', lines);
}

/** What to silence, perhaps a condition, perhaps for how long, and then the reason. */
function readSilence(relays: RelayStatus[], words: Word[]): SilenceRequest {
  const { rest: afterTarget, ...target } = readTarget(relays, words);
  const condition = conditionOf(afterTarget[0]);
  const { rest, durationMs } = readDuration(condition ? afterTarget.slice(1) : afterTarget);
  return { ...target, ...(condition ? { condition } : {}), durationMs, reason: textOf(rest) };
}

function conditionOf(word: Word | undefined): Matchers['condition'] {
  return incidentConditionSchema.safeParse(word?.text.toLowerCase()).data;
}

/** The narrowest reading wins: an agent, then a pattern, a relay, a condition, and everything. */
function readTarget(relays: RelayStatus[], words: Word[]): Named<Matchers> {
  const agent = matchAgent(relays, words);
  if (agent) return agent;
  const [first, ...rest] = words;
  const text = first?.text ?? '';
  if (text.includes('*')) {
    const [, relay, pattern = text] = /^([^/*]+)\/(.+)$/.exec(text) ?? [];
    return { relay: relay && findRelay(relays, relay).id, agent: pattern === '*' ? undefined : pattern, rest };
  }
  // Every word up to the condition or duration must name it: a misspelt agent must not silence its whole relay.
  const end = words.findIndex((word, at) => at > 0 && (conditionOf(word) || /^(\d|for$)/i.test(word.text)));
  const name = end < 0 ? words : words.slice(0, end);
  const relay = matchRelay(relays, joinWords(name));
  if (relay) return { relay: relay.id, rest: words.slice(name.length) };
  if (conditionOf(first)) return { rest: words };
  return text.toLowerCase() === 'all' ? { rest } : findAgent(relays, words);
}

function readDuration(all: Word[]): Named<{ durationMs: number }> {
  const words = all[0]?.text.toLowerCase() === 'for' ? all.slice(1) : all;
  const [first, second] = words;
  if (!first || !/^[-.]?\d/.test(first.text)) return { durationMs: SNOOZE_DURATION, rest: all };
  const spaced = second !== undefined && UNIT.test(second.text);
  const typed = first.text + (spaced ? second.text : '');
  const parsed = parseDuration(typed.replace(/[a-z]+/gi, (unit) => (UNIT.test(unit) ? unit.charAt(0) : unit)));
  if ('error' in parsed || !/[a-z]/i.test(typed))
    throw new Rejection(`"${typed}" is not a duration. Try 30m, 2h or 1d.`);
  return { durationMs: parsed.ms, rest: words.slice(spaced ? 2 : 1) };
}
