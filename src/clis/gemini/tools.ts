import type { Outcome } from '../../reading/events/build.ts';
import { fieldsOf, stringOf, textOf } from '../../reading/events/json.ts';
import type { Tools } from '../../reading/events/tools.ts';

export const tools: Tools = { run_shell_command: 'shell', replace: 'edit', write_file: 'edit' };

/** Gemini CLI calls a failed command a success, and ends each shell result with a changing process id. */
export function geminiOutcome(content: unknown, error: unknown): Outcome {
  const problem = stringOf(error) ?? stringOf(fieldsOf(error).message);
  const text = textOf(content) || problem || '';
  const fromShell = /^Process Group PGID: /m.test(text);
  const output = text
    .replace(/^<\/?untrusted_context>$|^(?:Process Group PGID|Background PIDs): .*$/gm, '')
    .trim()
    .replace(/^Output: /, '');
  return { output, failed: problem !== undefined || (fromShell && /^Exit Code: [1-9]/m.test(output)) || undefined };
}
