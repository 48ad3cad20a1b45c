import * as z from 'zod';
import { SECOND } from './duration.ts';

/** A CLI has to start and sign in before its model is asked. */
export const JUDGE_TIMEOUT = 45 * SECOND;

/** What an agent CLI on a host said when it was asked the model's question. */
export const judgementSchema = z.object({
  model: z.string().max(200),
  text: z.string(),
  inputTokens: z.int().min(0),
  outputTokens: z.int().min(0),
});
export type Judgement = z.infer<typeof judgementSchema>;
