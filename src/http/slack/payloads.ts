import * as z from 'zod';
import { exactUrlSchema } from '../../config/url.ts';
import { parseJson } from '../../domain/json.ts';

const id = z.string().min(1);

export const slashCommandSchema = z.object({
  command: z.string().default('/tracker'),
  text: z.string().default(''),
  user_id: id,
  user_name: z.string().optional(),
  response_url: exactUrlSchema.optional(),
});

/** What a message's inputs hold, by `block_id`. */
export type Inputs = Record<string, { text?: string; choices: string[] } | undefined>;

const optionSchema = z.object({ value: z.string() });
const inputSchema = z
  .object({
    value: z.string().nullish(),
    selected_option: optionSchema.nullish(),
    selected_options: z.array(optionSchema).default([]),
  })
  .transform(({ value, selected_option: one, selected_options: several }) => ({
    text: value?.trim() ? value : undefined,
    choices: (one ? [one] : several).map((option) => option.value),
  }));
const stateSchema = z
  .object({ values: z.record(z.string(), z.record(z.string(), inputSchema)).default({}) })
  .transform(({ values }): Inputs => Object.fromEntries(Object.entries(values).map(([id, { value }]) => [id, value])));

const interactionSchema = z.object({
  type: z.string(),
  user: z.object({ id, username: z.string().optional() }),
  actions: z.array(z.object({ action_id: z.string(), value: z.string().optional() })).default([]),
  state: stateSchema.prefault({}),
  container: z.object({ message_ts: z.string().optional(), is_ephemeral: z.boolean().optional() }).optional(),
  response_url: exactUrlSchema.optional(),
});

export function readForm(body: Uint8Array): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(new TextDecoder().decode(body)));
}

/** An interaction is a form whose one field holds JSON. */
export function readInteraction(form: Record<string, string>): z.infer<typeof interactionSchema> | undefined {
  return interactionSchema.safeParse(parseJson(form.payload ?? '')).data;
}
