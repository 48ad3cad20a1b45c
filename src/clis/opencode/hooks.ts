import { callEvents, dialogEvent, promptEvent } from '../../reading/events/build.ts';
import { PLUGIN_READERS } from '../../reading/events/hook-readers.ts';
import { fieldsOf, textOf } from '../../reading/events/json.ts';
import type { HookProfile, HookReader } from '../cli.ts';
import { dialogs } from './dialogs.ts';
import { callOf, endingOf, resultOf, wordsIn } from './messages.ts';

const readDialog: HookReader = (payload) => {
  const { text = '', questions } = dialogs.inHook?.(payload) ?? {};
  return [dialogEvent(text || textOf(questions), questions !== undefined)];
};

/** The events are those that plugin.js sends. */
export const hooks: HookProfile = {
  readers: {
    ...PLUGIN_READERS,
    'chat.message': ({ parts }) => (wordsIn(parts) ? [promptEvent(wordsIn(parts))] : []),
    'tool.started': ({ part }) => callEvents(fieldsOf(part).callID, callOf(fieldsOf(part))),
    'tool.finished': ({ part }) => resultOf(fieldsOf(part)),
    'permission.asked': readDialog,
    'question.asked': readDialog,
    'message.completed': endingOf,
  },
  contextOn: ['tool.finished'],
  stop: 'AtRest',
  recognises: ({ hook_event_name }) => hook_event_name === 'chat.message',
  install: {
    file: 'plugins/progress-tracker.js',
    folder: (userHome, env) => `${env.XDG_CONFIG_HOME || `${userHome}/.config`}/opencode`,
    isPlugin: true,
    afterwards: 'Restart any opencode that is already running.',
  },
};
