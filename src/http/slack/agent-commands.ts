import type { Status } from '../../domain/analysis.ts';
import { formatDuration } from '../../domain/duration.ts';
import { agentPath } from '../../domain/paths.ts';
import { describePlace } from '../../domain/place.ts';
import type { AgentDetail, AgentSummary } from '../../domain/views.ts';
import {
  factLines,
  footnote,
  link,
  literal,
  outputBlocks,
  type SlackMessage,
  section,
} from '../../notify/slack/blocks.ts';
import { incidentButtons } from '../../notify/slack/buttons.ts';
import type { AgentCommand } from '../../operations/monitor.ts';
import { type AgentRef, findAgent, findOnlyAgent, matchAgent, unseenAgent } from './names.ts';
import { MAX_NAME_CHARS, MAX_PHRASE_CHARS, receiptText, say } from './replies.ts';
import { Rejection, type SlackRequest } from './request.ts';
import { textOf, type Word } from './words.ts';

const OUTPUT = { lines: 12, chars: 1500 };
const MAX_EVIDENCE_LINES = 8;

const STATUS_ICONS: Record<Status, string> = {
  working: '🟢',
  idle: '⚪',
  blocked: '🟠',
  stuck: '🔴',
  error_loop: '🔴',
};

export function agentIcon({ status, incidentId }: AgentSummary): string {
  return status === 'idle' && incidentId ? '🟠' : STATUS_ICONS[status];
}

export async function agent(words: Word[], request: SlackRequest): Promise<SlackMessage> {
  const detail = await readAgent(words, request);
  const { situation, lastProgressAt, can } = detail;
  const text = headline(detail, request.now);
  const facts = factLines(
    [
      ['Asks', detail.pending?.text],
      ['Why', detail.pending ? undefined : detail.reason],
      ['Where', detail.place && describePlace(detail.place)],
      ['Task', detail.task],
      ['Last progress', lastProgressAt ? `${formatDuration(request.now - lastProgressAt)} ago` : undefined],
      ['Last activity', situation.lastActivity],
      ['Last message', situation.lastMessage],
      ['Next', nextOf(detail, request.now)],
    ],
    MAX_PHRASE_CHARS,
  );
  const blocks = [
    section([text, ...facts].join('\n')),
    ...(detail.incident && !request.readOnly
      ? incidentButtons(detail.incident, { remind: can.remind && !detail.pending, restart: can.start })
      : []),
    ...outputBlocks(situation.screen ?? situation.logLines, OUTPUT),
    footnote(link(request.origin + agentPath(detail.relay, detail.name), 'Open the dashboard')),
  ];
  return { text, blocks };
}

export async function why(words: Word[], request: SlackRequest): Promise<SlackMessage> {
  const detail = await readAgent(words, request);
  const { analysis, decision, model } = detail;
  const text = headline(detail, request.now);
  const evidence = analysis.evidence.slice(0, MAX_EVIDENCE_LINES).map((line) => `• ${literal(line, MAX_PHRASE_CHARS)}`);
  const reason = factLines(
    [
      ['Why', analysis.reason],
      ['Where', detail.place && describePlace(detail.place)],
      ['Confidence', `${Math.round(analysis.confidence)}%`],
    ],
    MAX_PHRASE_CHARS,
  );
  const plan = factLines(
    [
      ['Decision', decision.text],
      ['Next', nextOf(detail, request.now)],
      ['Typing', analysis.safeToType ? undefined : 'not safe just now, so nothing will be typed'],
      ['Model', model && (model.analysis?.reason ?? model.outcome)],
    ],
    MAX_PHRASE_CHARS,
  );
  const parts = [[text, ...reason], evidence, plan].filter((lines) => lines.length > 0);
  return { text, blocks: parts.map((lines) => section(lines.join('\n'))) };
}

export async function escalate(words: Word[], request: SlackRequest): Promise<SlackMessage> {
  const target = findAgent((await request.operations.status()).relays, words);
  return order(target, { type: 'escalate', reason: textOf(target.rest) }, request);
}

export async function remind(words: Word[], request: SlackRequest): Promise<SlackMessage> {
  const target = findAgent((await request.operations.status()).relays, words);
  const text = target.rest[0]?.onward;
  return order(target, text === undefined ? { type: 'remind' } : { type: 'message', text }, request);
}

export async function message(words: Word[], request: SlackRequest): Promise<SlackMessage> {
  const target = findAgent((await request.operations.status()).relays, words);
  const text = target.rest[0]?.onward;
  if (text === undefined)
    throw new Rejection(`Put your message after its name: "${request.command} say AGENT message".`);
  return order(target, { type: 'message', text }, request);
}

export async function restart(words: Word[], request: SlackRequest): Promise<SlackMessage> {
  const { relays } = await request.operations.status();
  const [last, other] = findAgent(relays, words).rest;
  const strategy = other ? undefined : (['fresh', 'resume'] as const).find((name) => name === last?.text.toLowerCase());
  return order(findOnlyAgent(relays, strategy ? words.slice(0, -1) : words), { type: 'restart', strategy }, request);
}

export async function stop(words: Word[], request: SlackRequest): Promise<SlackMessage> {
  return order(findOnlyAgent((await request.operations.status()).relays, words), { type: 'stop' }, request);
}

/** The agent may be in the configuration without ever having run. */
export async function start(words: Word[], request: SlackRequest): Promise<SlackMessage> {
  const { relays } = await request.operations.status();
  const unseen = matchAgent(relays, words) ? undefined : unseenAgent(relays, words);
  return order(unseen ?? findOnlyAgent(relays, words), { type: 'start' }, request);
}

async function order(target: AgentRef, command: AgentCommand, { operations, by }: SlackRequest): Promise<SlackMessage> {
  return say(receiptText(await operations.command(target.relay, target.agent, command, by)));
}

async function readAgent(words: Word[], { operations }: SlackRequest): Promise<AgentDetail> {
  const target = findOnlyAgent((await operations.status()).relays, words);
  return operations.agent(target.relay, target.agent);
}

function headline(detail: AgentDetail, now: number): string {
  const name = literal(`${detail.relay}/${detail.name}`, MAX_NAME_CHARS);
  return `${agentIcon(detail)} ${name} · *${detail.condition}* for ${formatDuration(now - detail.since)}`;
}

function nextOf({ next, stopped, silenced }: AgentDetail, now: number): string {
  if (stopped) return 'nothing: it was stopped on purpose';
  if (silenced) return 'nothing while it is silenced';
  return next ? `${next.step} in ${formatDuration(next.at - now)}` : 'nothing planned';
}
