import * as z from 'zod';

const choiceSchema = z.object({ id: z.string(), label: z.string() });

/** An open dialog, whole. A permission's or a plan's choices are `allow` and `deny`. */
export const pendingSchema = z
  .object({
    /** Names this one dialog. The same question asked again has another. */
    id: z.string(),
    kind: z.enum(['permission', 'question', 'plan']),
    text: z.string(),
    /** Empty where `questions` holds several, or one that takes several choices. */
    choices: z.array(choiceSchema),
    questions: z
      .array(z.object({ id: z.string(), text: z.string(), choices: z.array(choiceSchema), multiple: z.boolean() }))
      .optional(),
    /** Whether an answer can reach it. If not, it is only shown. */
    answerable: z.boolean(),
    /** Some of it is redacted or cut, so `deny` is the only choice. */
    partial: z.boolean().optional(),
    /** It is answered by pressing a key, so an answer takes no `text`. */
    textless: z.boolean().optional(),
  })
  .meta({ id: 'Pending' });
export type Pending = z.infer<typeof pendingSchema>;

const words = z.string().max(10_000).optional();

/** A person's answer. `text` is a refusal's reason, or a question's answer in their own words. */
export const answerSchema = z
  .object({
    pending: z.string(),
    choice: z.string().optional(),
    text: words,
    /** One for each of the dialog's `questions`. */
    answers: z
      .array(z.object({ question: z.string(), choices: z.array(z.string()).optional(), text: words }))
      .optional(),
  })
  .meta({ id: 'Answer' });
export type Answer = z.infer<typeof answerSchema>;
