import type { AgentEvent } from '../../domain/observation.ts';
import { backgroundEvents, promptEvent, resultEvents } from '../../reading/events/build.ts';
import type { ToolCall, Tools } from '../../reading/events/tools.ts';

export const tools: Tools = {
  bash: 'shell',
  powershell: 'shell',
  read_bash: 'wait',
  read_powershell: 'wait',
  read_agent: 'wait',
  view: { kind: 'read', file: 'path' },
  create: { kind: 'edit', file: 'path' },
  edit: { kind: 'edit', file: 'path' },
  apply_patch: 'edit',
  grep: 'read',
  rg: 'read',
  glob: 'read',
  ask_user: 'ask',
  exit_plan_mode: 'ask',
  task: 'delegate',
};

/** A shell's number is new for each command, which would make every output look new. */
const EXIT = /\n?<shellId: \S+ completed with exit code (-?\d+)>\s*$/;
const GOES_ON = /<command with shellId: (\S+) (?:is still running|moved to background)[^>]*>\s*$/;
const SHELL_ENDED = /\(shellId: ([^\s)]+)\)/;

/** Copilot CLI calls a failed command a success. */
export function copilotResult(id: unknown, call: ToolCall | undefined, text: string, isError: boolean): AgentEvent[] {
  const [code = '0', shell] = [EXIT.exec(text)?.[1], GOES_ON.exec(text)?.[1]];
  const output = text.replace(EXIT, code === '0' ? '' : `\nExit code ${code}`).replace(GOES_ON, '');
  const outcome = { output, failed: isError || code !== '0' || undefined, running: shell !== undefined };
  return [...resultEvents(id, call, outcome), ...backgroundEvents(shell, 'shell')];
}

/** The end of background work comes as a prompt. */
export function copilotPrompt(text: string): AgentEvent[] {
  if (!text.startsWith('<system_notification>')) return [promptEvent(text)];
  return [...backgroundEvents(SHELL_ENDED.exec(text)?.[1]), promptEvent('', 'background')];
}
