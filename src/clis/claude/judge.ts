import * as z from 'zod';
import { parseJson } from '../../domain/json.ts';
import type { Judge } from '../cli.ts';

const MODEL = 'haiku';

const resultSchema = z.object({
  is_error: z.boolean().optional(),
  result: z.string().optional(),
  structured_output: z.unknown().optional(),
  usage: z.object({ input_tokens: z.int(), output_tokens: z.int() }).optional(),
});

export const judge: Judge = {
  // Not `--bare`, which would turn off a subscription's sign-in.
  args: (system, answerSchema) => [
    ...['-p', '--safe-mode', '--tools', '', '--strict-mcp-config', '--disable-slash-commands'],
    ...['--no-session-persistence', '--model', MODEL, '--system-prompt', system],
    ...['--output-format', 'json', '--json-schema', JSON.stringify(answerSchema)],
  ],
  // Otherwise "@/home/me/.ssh/id_rsa" in an agent's output would upload that file.
  env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' },
  read(printed) {
    const reply = resultSchema.safeParse(parseJson(printed)).data;
    if (!reply || reply.is_error) throw new Error(reply?.result ?? 'it printed no result');
    const { structured_output: answer, result = '', usage } = reply;
    return {
      model: MODEL,
      text: answer === undefined ? result : JSON.stringify(answer),
      inputTokens: usage?.input_tokens ?? 0,
      outputTokens: usage?.output_tokens ?? 0,
    };
  },
};
