import type { Answer, Pending } from '../../src/domain/pending.ts';
import { oneLine } from '../../src/domain/text.ts';
import { printable } from '../local/printable.ts';
import { UsageError } from '../usage.ts';

type Question = NonNullable<Pending['questions']>[number];

const ASKS: Record<Pending['kind'], string> = {
  permission: 'asks for permission',
  question: 'asks',
  plan: 'asks you to approve its plan',
};

/** The questions that each take an answer. None where the dialog as a whole has the choices. */
export function questionsOf({ choices, questions = [] }: Pending): Question[] {
  return choices.length === 0 ? questions : [];
}

/** The agent's words are set off by a bar, so that they cannot pass for the choices or the prompt. */
export function formatDialog(agent: string, pending: Pending): string {
  const quoted = (text: string): string => printable(text).replace(/^/gm, '  │ ');
  const listed = (choices: Pending['choices']): string[] =>
    choices.map(({ id, label }) => `  ${oneLine(id)}) ${oneLine(printable(label))}`);
  const questions = questionsOf(pending).flatMap(({ text, choices, multiple }, index) => [
    `Question ${index + 1}${multiple ? ' (any number, with commas between)' : ''}:`,
    quoted(text),
    ...listed(choices),
  ]);
  const ways = pending.answerable ? ['', ...listed(pending.choices), ...questions] : [];
  return [`${oneLine(agent)} ${ASKS[pending.kind]}:`, '', quoted(pending.text), ...ways].join('\n');
}

/** `replies` has a choice for the dialog, or one reply for each of its questions. `text` is a reason or own words. */
export function answerOf(pending: Pending, replies: string[], text?: string): Answer {
  const questions = questionsOf(pending);
  const [first] = replies;
  if (questions.length === 0 || (first === 'deny' && replies.length === 1)) {
    if (replies.length > 1) throw new UsageError('Give one choice. A reason or your own words go after --text.');
    return { pending: pending.id, choice: first, text };
  }
  if (replies.length !== questions.length || text !== undefined) {
    throw new UsageError(`Give one reply for each of its ${questions.length} questions, or "deny".`);
  }
  return { pending: pending.id, answers: questions.map((question, index) => replyTo(question, replies[index] ?? '')) };
}

/** Numbers are always choices, so that a slip such as 4 for 3 is refused rather than sent as words. */
export function isChoice(reply: string): boolean {
  return /^[\d,\s]+$/.test(reply);
}

function replyTo({ id }: Question, reply: string): NonNullable<Answer['answers']>[number] {
  return isChoice(reply)
    ? { question: id, choices: reply.split(/[,\s]+/).filter(Boolean) }
    : { question: id, text: reply };
}

/** Asks a person, by `ask`. Undefined when they leave a reply empty. */
export async function askPerson(
  pending: Pending,
  ask: (prompt: string) => Promise<string>,
): Promise<Answer | undefined> {
  const questions = questionsOf(pending);
  const takesWords = pending.kind === 'question' && !pending.textless;
  const what = takesWords ? 'Your choice, or your own words' : 'Your choice';
  const replies: string[] = [];
  for (const prefix of questions.length > 0 ? questions.map((_, index) => `Question ${index + 1}. `) : ['']) {
    const reply = (await ask(`${prefix}${what} (Enter leaves it open): `)).trim();
    if (!reply) return undefined;
    if (reply === 'deny') {
      const reason = pending.textless ? '' : (await ask('Why? (optional): ')).trim();
      return answerOf(pending, ['deny'], reason || undefined);
    }
    if (questions.length === 0 && takesWords && !isChoice(reply)) return answerOf(pending, [], reply);
    replies.push(reply);
  }
  return answerOf(pending, replies);
}
