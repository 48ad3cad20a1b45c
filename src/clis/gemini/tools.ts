import { type Outcome, planTool } from '../../reading/events/build.ts';
import { fieldsOf, stringOf, textOf } from '../../reading/events/json.ts';
import type { Tools } from '../../reading/events/tools.ts';

export const tools: Tools = {
  run_shell_command: 'shell',
  replace: 'edit',
  write_file: 'edit',
  read_file: 'read',
  read_many_files: 'read',
  list_directory: 'read',
  glob: 'read',
  grep_search: 'read',
  search_file_content: 'read',
  ask_user: 'ask',
  exit_plan_mode: 'ask',
  invoke_agent: 'delegate',
  delegate_to_agent: 'delegate',
  write_todos: planTool('todos', 'description'),
};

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
