import { createInterface } from 'node:readline/promises';
import { parseArgs } from 'node:util';
import type { Answer, Pending } from '../../src/domain/pending.ts';
import { oneLine } from '../../src/domain/text.ts';
import { type ListedAgent, listAgents, pickAgent } from '../local/agents.ts';
import { connect, URL_HELP } from '../local/client.ts';
import { shellWord, shortPlace } from '../local/printable.ts';
import { Failure, UsageError } from '../usage.ts';
import { answerOf, askPerson, formatDialog, questionsOf } from './dialog.ts';

const HELP = `Usage: progress-tracker answer [AGENT]
       progress-tracker answer AGENT --pending ID [CHOICE…] [--text TEXT]

Shows what an agent is asking, whole, and asks for your answer. If that dialog has closed meanwhile, nothing is sent.
AGENT may be left out when only one is asking. Without a terminal it prints the second form of the command.

  --pending ID  The dialog that you saw. CHOICE is one of its choices, or one reply for each of its questions
  --text TEXT   Why you refuse, or an answer in your own words
  --url URL     ${URL_HELP}`;

const OPTIONS = {
  pending: { type: 'string' },
  text: { type: 'string' },
  url: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const [name, ...replies] = positionals;
  const hasAnswer = replies.length > 0 || values.text !== undefined;
  if (values.pending !== undefined && (!name || !hasAnswer)) {
    throw new UsageError('--pending needs an agent, and a choice or --text.');
  }
  const tracker = connect(values.url);
  const agents = await listAgents(tracker);
  const agent = name === undefined ? onlyAsker(agents) : pickAgent(agents, name);
  const { pending, label } = agent;
  if (!pending && agent.condition === 'permission_prompt') {
    throw new Failure(oneLine(`${label} is at a dialog whose text is not known here. ${whyNotHere(agent)}`));
  }
  if (!pending) throw new Failure(oneLine(`${label} has no dialog open, so nothing was sent.`));
  if (values.pending !== undefined && values.pending !== pending.id) {
    throw new Failure(oneLine(`That dialog has closed, so nothing was sent. ${label} now has another open.`));
  }

  console.log(`${formatDialog(label, pending)}\n`);
  if (!pending.answerable) throw new Failure(oneLine(whyNotHere(agent)));
  if (pending.partial) console.log('This is not all of it, so it can be allowed only at its terminal.');
  if (values.pending === undefined && !process.stdin.isTTY) {
    console.log(`To answer: ${commandFor(label, pending, values.url)}`);
    if (hasAnswer) throw new UsageError('Nothing was sent: an answer needs --pending, to tie it to the dialog shown.');
    return 0;
  }
  // A choice on the command line was made before the dialog was shown, unless it names that dialog.
  const answer = values.pending === undefined ? await prompt(pending) : answerOf(pending, replies, values.text);
  if (answer) await tracker.post(agent.path('/answer'), answer);
  console.log(answer ? `Answered ${oneLine(label)}.` : 'Left open.');
  return 0;
}

function onlyAsker(agents: ListedAgent[]): ListedAgent {
  const askers = agents.filter((agent) => agent.pending ?? agent.condition === 'permission_prompt');
  const [only, other] = askers;
  if (!only) throw new Failure('No agent has a dialog open.');
  if (other)
    throw new UsageError(oneLine(`Name one of those that are asking: ${askers.map(({ label }) => label).join(', ')}`));
  return only;
}

function whyNotHere({ place }: ListedAgent): string {
  const where = place ? ` (${shortPlace(place)})` : '';
  return `Answer it at its terminal${where}. To answer from here, start "up" with --hooks --allow-answers.`;
}

function commandFor(agent: string, pending: Pending, url: string | undefined): string {
  const words = [agent, ...(url ? ['--url', url] : []), '--pending', pending.id].map(shellWord);
  const replies = questionsOf(pending).map((_, index) => `REPLY${index + 1}`);
  return `progress-tracker answer ${words.join(' ')} ${replies.join(' ') || 'CHOICE'}`;
}

async function prompt(pending: Pending): Promise<Answer | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  try {
    return await askPerson(pending, (text) => terminal.question(text));
  } catch (error) {
    // Ctrl-C or Ctrl-D.
    if ((error as Error).name === 'AbortError') return undefined;
    throw error;
  } finally {
    terminal.close();
  }
}
