import { parseJson } from '../../domain/json.ts';
import type { Outcome } from '../../reading/events/build.ts';
import { fieldsOf, numberOf, textOf } from '../../reading/events/json.ts';
import type { Tools } from '../../reading/events/tools.ts';

export const tools: Tools = {
  Bash: 'shell',
  exec_command: 'shell',
  shell: 'shell',
  shell_command: 'shell',
  apply_patch: 'edit',
};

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
