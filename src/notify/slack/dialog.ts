import type { Button, InputBlock, KnownBlock } from '@slack/web-api';
import type { Pending } from '../../domain/pending.ts';
import { footnote, plainText } from './blocks.ts';

const MAX_LABEL_CHARS = 75;
const MAX_OPTIONS = 10;
const MAX_QUESTIONS = 8;
const MAX_WORDS_CHARS = 3000;
/** Of JSON: what a message has left beside the dialog's text. */
const MAX_FORM_CHARS = 5000;

/** Starts the `action_id` of each button that answers. */
export const ANSWER_ACTION = 'answer:';
/** The `block_id` of each input. */
export const FIELDS = {
  text: 'text',
  choicesFor: (question: string): string => `choices:${question}`,
  wordsFor: (question: string): string => `words:${question}`,
};

/** What a button carries. With no `choice`, the answer is in the message's inputs. */
export interface AnswerButton {
  relay: string;
  agent: string;
  pending: string;
  choice?: string;
}

type Question = NonNullable<Pending['questions']>[number];

/** The inputs and buttons that answer a dialog. Unless all of it is `shown`, it can only be refused. */
export function dialogForm(
  pending: Pending,
  about: Pick<AnswerButton, 'relay' | 'agent'>,
  shown: boolean,
): KnownBlock[] {
  const { kind, questions = [], textless } = pending;
  const button = (label: string, choice: string | undefined, style?: Button['style']): Button => ({
    type: 'button',
    action_id: ANSWER_ACTION + (choice ?? ''),
    value: JSON.stringify({ ...about, pending: pending.id, choice } satisfies AnswerButton),
    text: plainText(label, MAX_LABEL_CHARS),
    style,
  });
  const words = (id: string, label: string): InputBlock[] => (textless ? [] : [wordsInput(id, label)]);
  const refuse = button('Refuse', 'deny', 'danger');
  const reason = words(FIELDS.text, 'Reason, if you refuse');
  const choices = pending.choices.filter(({ id }) => id !== 'deny');

  const isSimpleQuestion = kind === 'question' && choices.length > 0;
  const sends = questions.length > 0 || (isSimpleQuestion && !textless);
  const form: KnownBlock[] = [
    ...questions.flatMap((question) => [
      ...choicesInput(question),
      ...words(FIELDS.wordsFor(question.id), question.multiple ? 'And in your own words' : 'Or in your own words'),
    ]),
    ...(isSimpleQuestion ? words(FIELDS.text, 'Your own answer, or a reason to refuse') : reason),
    {
      type: 'actions',
      elements: [
        ...choices.map(({ id, label }) => button(label, id, id === 'allow' ? 'primary' : undefined)),
        ...(sends ? [button(questions.length > 0 ? 'Send answers' : 'Send my answer', undefined, 'primary')] : []),
        refuse,
      ],
    },
  ];
  const fits =
    questions.length <= MAX_QUESTIONS &&
    [pending, ...questions].every((each) => each.choices.length <= MAX_OPTIONS) &&
    JSON.stringify(form).length <= MAX_FORM_CHARS;
  if (shown && fits && !pending.partial) return form;
  const elsewhere = pending.partial ? 'at its terminal' : 'on the dashboard';
  return [
    footnote(`This is not all of it, so here you can only refuse. Read the rest, and answer, ${elsewhere}.`),
    ...reason,
    { type: 'actions', elements: [refuse] },
  ];
}

function wordsInput(id: string, label: string): InputBlock {
  const element = { type: 'plain_text_input', action_id: 'value', max_length: MAX_WORDS_CHARS } as const;
  return { type: 'input', block_id: id, optional: true, label: plainText(label, MAX_LABEL_CHARS), element };
}

function choicesInput({ id, text, choices, multiple }: Question): InputBlock[] {
  if (choices.length === 0) return [];
  const options = choices.map((choice) => ({ value: choice.id, text: plainText(choice.label, MAX_LABEL_CHARS) }));
  const element = { type: multiple ? 'checkboxes' : 'radio_buttons', action_id: 'value', options } as const;
  const label = plainText(text.split('\n')[0] ?? '', 2 * MAX_LABEL_CHARS);
  return [{ type: 'input', block_id: FIELDS.choicesFor(id), optional: true, label, element }];
}
