import type { Dialog } from '../domain/dialog.ts';
import { type Fields, isFields, stringOf } from './events/json.ts';

/** Every argument, since any may matter. The command goes first, ahead of what the model says about it. */
export function permissionIn({ tool_name, tool_input }: Fields): Dialog {
  const { command, ...rest } = isFields(tool_input) ? tool_input : { command: tool_input };
  const written = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const tool = stringOf(tool_name) ?? 'A tool';
  const lines = Object.entries(rest).map(([name, value]) => {
    const text = written(value);
    return text.includes('\n') ? `${name}:\n${text}` : `${name}: ${text}`;
  });
  const head = command === undefined ? tool : `${tool}: ${written(command)}`;
  return { kind: 'permission', text: [head, lines.join('\n')].filter(Boolean).join('\n\n') };
}
