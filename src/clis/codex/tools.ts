import { parseJson } from '../../domain/json.ts';
import { type Outcome, planTool } from '../../reading/events/build.ts';
import { fieldsOf, numberOf, textOf } from '../../reading/events/json.ts';
import type { Tools } from '../../reading/events/tools.ts';

export const tools: Tools = {
  Bash: 'shell',
  shell: 'shell',
  shell_command: 'shell',
  // It returns within half a minute, and leaves a slower command running.
  exec_command: { kind: 'shell', quick: true },
  write_stdin: 'shell',
  apply_patch: 'edit',
  view_image: 'read',
  read_file: 'read',
  list_dir: 'read',
  grep_files: 'read',
  request_user_input: 'ask',
  spawn_agent: 'delegate',
  send_input: 'delegate',
  send_message: 'delegate',
  close_agent: 'delegate',
  wait_agent: 'wait',
  wait: 'wait',
  sleep: 'wait',
  update_plan: planTool('plan', 'step'),
};

const HEADER =
  /^(?:Command: [\s\S]*?\n(?=Chunk ID))?((?:(?:Script|Exit code|Wall time|Chunk ID|Process|Original token count|Total output lines)\b.{0,80}\n){1,6})Output:\n?/;

/** Codex puts a header before an output, or JSON around it, with a changing id and time. */
export function codexOutcome(content: unknown): Outcome & { session?: string } {
  const text = textOf(content);
  const [whole = '', header = ''] = HEADER.exec(text) ?? [];
  const body = text.slice(whole.length).trim();
  const wrapper = fieldsOf(body.startsWith('{') ? parseJson(body) : undefined);
  const exitCode = numberOf(wrapper.exit_code ?? fieldsOf(wrapper.metadata).exit_code);
  const wrapped = typeof wrapper.output === 'string' && (exitCode !== undefined || 'chunk_id' in wrapper);
  const failed = /^Script failed|code:? -?[1-9]/.test(header) || (wrapped && Boolean(exitCode));
  const session =
    /running with \w+ ID (\S+)/.exec(header)?.[1] ?? (wrapped ? numberOf(wrapper.session_id)?.toString() : undefined);
  return {
    output: wrapped ? textOf(wrapper.output) : body,
    failed: failed || undefined,
    running: session !== undefined && exitCode === undefined,
    skipped: /^aborted by user|^.{0,40}rejected by user/.test(text),
    session,
  };
}
