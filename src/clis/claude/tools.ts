import type { Outcome } from '../../reading/events/build.ts';
import { fieldsOf, isFields, stableJson, stringOf, textOf } from '../../reading/events/json.ts';
import type { Tools } from '../../reading/events/tools.ts';

export const tools: Tools = {
  Bash: 'shell',
  PowerShell: 'shell',
  Edit: 'edit',
  MultiEdit: 'edit',
  Write: 'edit',
  NotebookEdit: 'edit',
};

/** The text that Claude Code gives its model. Without a flag, its opening words tell a failure. */
export function claudeOutcome(content: unknown, isError?: boolean): Outcome {
  const text = textOf(content);
  const failed = isError ?? /^(?:<tool_use_error>|Exit code [1-9])/.test(text);
  const output = text.replace(/^<tool_use_error>/, 'Error: ').replace(/<\/tool_use_error>$/, '');
  return { output, failed: failed || undefined };
}

/** The structured result in Claude Code's `PostToolUse`, which for an edit holds the whole file. */
export function claudeToolOutcome(response: unknown): Outcome {
  if (!isFields(response)) return claudeOutcome(response, false);
  if (typeof response.stdout === 'string') return { output: `${response.stdout}\n${textOf(response.stderr)}` };
  if ('structuredPatch' in response) return { output: `Updated ${textOf(response.filePath)}` };
  const text = stringOf(fieldsOf(response.file).content) ?? stringOf(textOf(response.content ?? response.result));
  const steady = Object.entries(response).filter(([key]) => !key.startsWith('duration'));
  return { output: text ?? stableJson(Object.fromEntries(steady)) };
}
