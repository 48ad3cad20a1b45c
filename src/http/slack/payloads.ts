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

const interactionSchema = z.object({
  type: z.string(),
  user: z.object({ id, username: z.string().optional() }),
  actions: z.array(z.object({ action_id: z.string(), value: z.string().optional() })).default([]),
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
