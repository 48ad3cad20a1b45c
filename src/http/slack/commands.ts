import { literal, type SlackMessage } from '../../notify/slack/blocks.ts';
import { agent, escalate, message, remind, restart, start, stop, why } from './agent-commands.ts';
import { acknowledge, history, status } from './fleet-commands.ts';
import { nearest } from './names.ts';
import { listing, MAX_NAME_CHARS } from './replies.ts';
import { report } from './report-command.ts';
import { Rejection, requireWriteAccess, type SlackRequest } from './request.ts';
import { silence, unsilence } from './silence-commands.ts';
import { splitWords, type Word } from './words.ts';

interface Subcommand {
  name: string;
  usage: string;
  does: string;
  /** Only for those in `slackUsers`. */
  restricted?: true;
  run(words: Word[], request: SlackRequest): Promise<SlackMessage>;
}

const SUBCOMMANDS: Subcommand[] = [
  { name: 'status', usage: '[RELAY]', does: 'the fleet, trouble first', run: status },
  { name: 'agent', usage: 'AGENT', does: 'its task, state and latest output', run: agent },
  { name: 'why', usage: 'AGENT', does: 'the evidence, and what happens next', run: why },
  { name: 'history', usage: '[AGENT or RELAY]', does: 'the latest incidents', run: history },
  { name: 'report', usage: '[RELAY] [12h]', does: 'what each agent did, and what it cost', run: report },
  { name: 'ack', usage: '[AGENT, RELAY or INCIDENT]', does: 'stop the repeats', restricted: true, run: acknowledge },
  { name: 'escalate', usage: 'AGENT [reason]', does: 'raise an alert now', restricted: true, run: escalate },
  { name: 'say', usage: 'AGENT message', does: 'send it your words, as typed', restricted: true, run: message },
  { name: 'remind', usage: 'AGENT [message]', does: 'nudge it, if typing is safe', restricted: true, run: remind },
  {
    name: 'restart',
    usage: 'AGENT [fresh or resume]',
    does: 'stop it and start it again',
    restricted: true,
    run: restart,
  },
  { name: 'stop', usage: 'AGENT', does: 'stop it, and raise nothing about it', restricted: true, run: stop },
  { name: 'start', usage: 'AGENT', does: 'start it', restricted: true, run: start },
  {
    name: 'silence',
    usage: '[AGENT, RELAY or all] [CONDITION] [1h] [reason]',
    does: 'hold back alerts and actions; alone, list the silences',
    run: silence,
  },
  { name: 'unsilence', usage: 'ID', does: 'end a silence', restricted: true, run: unsilence },
  { name: 'help', usage: '', does: 'this list', run: help },
];

const ALIASES = new Map([
  ['acknowledge', 'ack'],
  ['message', 'say'],
  ['snooze', 'silence'],
  ['silences', 'silence'],
]);

/** Throws a `Rejection` or an `OperationError` where nothing was done. */
export async function runCommand(text: string, request: SlackRequest): Promise<SlackMessage> {
  const [first, ...words] = splitWords(text);
  const typed = first?.text.toLowerCase() ?? 'help';
  const subcommand = SUBCOMMANDS.find(({ name }) => name === (ALIASES.get(typed) ?? typed));
  if (!subcommand) {
    const meant = nearest(
      typed,
      SUBCOMMANDS.map(({ name }) => name),
    );
    throw new Rejection(`There is no command "${typed}". Try "${request.command} ${meant ?? 'help'}".`);
  }
  if (subcommand.restricted) requireWriteAccess(request);
  return subcommand.run(words, request);
}

async function help(_: Word[], { command }: SlackRequest): Promise<SlackMessage> {
  const prefix = literal(command, MAX_NAME_CHARS);
  return listing('Progress Tracker', [
    ...SUBCOMMANDS.map(({ name, usage, does }) => `\`${`${prefix} ${name} ${usage}`.trim()}\` ${does}`),
    'An AGENT is its name in any case, or `relay/name` where two relays have one.',
  ]);
}
