import { dialogEvent } from '../../reading/events/build.ts';
import { PLUGIN_READERS } from '../../reading/events/hook-readers.ts';
import { fieldsOf, textOf } from '../../reading/events/json.ts';
import type { HookProfile } from '../cli.ts';
import { callsIn, readMessage } from './messages.ts';

/** The events are those that plugin.js sends. A result comes with the calls of the reply that asked for it. */
export const hooks: HookProfile = {
  readers: {
    ...PLUGIN_READERS,
    message_end: ({ message }) => readMessage(fieldsOf(message), undefined),
    tool_result: ({ message, calls }) =>
      readMessage(fieldsOf(message), new Map(callsIn({ content: calls })).get(fieldsOf(message).toolCallId)),
    ui_prompt_start: ({ kind, title }) => [dialogEvent(textOf(title) || 'An extension asks', kind !== 'confirm')],
    session_compact: ({ reason }) => [{ kind: 'compaction', finished: true, manual: reason === 'manual' }],
    aborted: () => [{ kind: 'interrupted' }],
  },
  contextOn: ['tool_result'],
  stop: 'AtRest',
  recognises: ({ hook_event_name }) => hook_event_name === 'message_end',
  install: {
    file: 'extensions/progress-tracker.js',
    isPlugin: true,
    afterwards: 'Type /reload in any Pi that is already running.',
  },
};
