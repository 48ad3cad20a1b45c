import * as z from 'zod';
import { parseJson } from '../../domain/json.ts';
import type { Answer } from '../../domain/pending.ts';
import type { SlackMessage } from '../../notify/slack/blocks.ts';
import { type AnswerButton, FIELDS } from '../../notify/slack/dialog.ts';
import type { Inputs } from './payloads.ts';
import { receiptText, say } from './replies.ts';
import { Rejection, requireWriteAccess, type SlackRequest } from './request.ts';

const buttonSchema: z.ZodType<AnswerButton> = z.object({
  relay: z.string(),
  agent: z.string(),
  pending: z.string(),
  choice: z.string().optional(),
});

/** The button names its dialog, so one that is pressed late answers no other. */
export async function answerDialog(value: string, inputs: Inputs, request: SlackRequest): Promise<SlackMessage> {
  requireWriteAccess(request);
  const button = buttonSchema.safeParse(parseJson(value)).data;
  if (!button) throw new Rejection('That button names no dialog, so nothing was done.');
  const { relay, agent, pending, choice } = button;
  const { operations, by } = request;
  const questions = choice === undefined ? (await operations.agent(relay, agent)).pending?.questions : undefined;
  const answer: Answer = questions
    ? { pending, answers: questions.map((question) => answerTo(question, inputs)) }
    : { pending, choice, text: inputs[FIELDS.text]?.text };
  return say(receiptText(await operations.command(relay, agent, { type: 'answer', ...answer }, by)));
}

function answerTo(
  { id, multiple }: { id: string; multiple: boolean },
  inputs: Inputs,
): NonNullable<Answer['answers']>[number] {
  const text = inputs[FIELDS.wordsFor(id)]?.text;
  // Slack cannot untick a radio button, so a person's own words take its place.
  return { question: id, choices: text && !multiple ? [] : inputs[FIELDS.choicesFor(id)]?.choices, text };
}
