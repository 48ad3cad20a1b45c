import { parseJson } from '../../domain/json.ts';
import type { Outcome } from './build.ts';
import { fieldsOf, isFields, numberOf, stableJson, stringOf, textOf } from './json.ts';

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

const CODEX_HEADER =
  /^(?:(?:Script|Exit code|Wall time|Chunk ID|Process|Original token count)\b.{0,80}\n){1,6}Output:\n/;

/** Codex puts a header before an output, or JSON around it, with a changing id and time. */
export function codexOutcome(content: unknown): Outcome {
  const text = textOf(content);
  const header = CODEX_HEADER.exec(text)?.[0] ?? '';
  const body = text.slice(header.length).trim();
  const wrapper = fieldsOf(body.startsWith('{') ? parseJson(body) : undefined);
  const exitCode = numberOf(wrapper.exit_code ?? fieldsOf(wrapper.metadata).exit_code);
  const wrapped = typeof wrapper.output === 'string' && (exitCode !== undefined || 'chunk_id' in wrapper);
  const failed = /^Script failed|code:? [1-9]/.test(header) || (wrapped && Boolean(exitCode));
  return { output: wrapped ? textOf(wrapper.output) : body, failed: failed || undefined };
}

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
