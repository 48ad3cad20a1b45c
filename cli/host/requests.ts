import * as z from 'zod';
import { oneLine } from '../../src/domain/text.ts';
import { whyUnsafeToPaste } from '../../src/messages/verbatim.ts';
import { COMMAND_START, MAX_TASK_CHARS, MAX_TYPED_CHARS } from '../../src/relays/monitoring/protocol.ts';

const DEFAULT_LOG_LINES = 100;

const typedText = z
  .string()
  .max(MAX_TYPED_CHARS)
  .refine((text) => text.trim() !== '', 'expected some text')
  .refine((text) => !/[\p{Cc}\u2028\u2029]/u.test(text), 'expected one line with no control characters')
  .refine((text) => !COMMAND_START.test(text), 'expected text that does not start with any of / ! # @ $ & -');

const verbatimText = z.string().superRefine((text, context) => {
  const why = whyUnsafeToPaste(text);
  if (why) context.addIssue(why);
});

/** One plain line in `text`, or words that must arrive as they are in `verbatim`. */
function textSchema(plain: z.ZodType<string>): z.ZodType<string> {
  return z
    .object({ text: plain.optional(), verbatim: verbatimText.optional() })
    .transform(({ text, verbatim }) => verbatim ?? text)
    .pipe(z.string('expected text'));
}

export const typeSchema = textSchema(typedText);
export const messageSchema = textSchema(z.string().transform(oneLine).pipe(typedText));
export const fileSchema = z.object({ text: z.string().min(1).max(MAX_TASK_CHARS) });
export const keySchema = z.object({ key: z.enum(['enter', 'escape', 'clear']) });

const refused = z.never({ error: 'refused: the host runs only recorded and configured commands' }).nullish();

/** A handoff quotes an agent's output, so it is made plain, where typed text is refused. */
function plainTask(text: string): string | undefined {
  const plain = text
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n]/gu, ' ')
    .trim();
  return COMMAND_START.test(plain) ? `Task: ${plain}` : plain || undefined;
}

export const actionSchema = z.object({
  action: z.enum(['start', 'stop', 'restart']),
  task: z.string().max(MAX_TASK_CHARS).transform(plainTask).nullish(),
  resumeSessionId: z
    .string()
    .regex(/^\w[\w-]{0,127}$/, 'expected a session id')
    .nullish(),
  command: refused,
  args: refused,
});

export const logQuerySchema = z.object({
  lines: z
    .string()
    .regex(/^\d{1,9}$/, 'expected a whole number')
    .transform(Number)
    .default(DEFAULT_LOG_LINES),
  follow: z.stringbool().default(false),
});
