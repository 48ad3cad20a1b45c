import type { HookReader } from '../../clis/cli.ts';
import { callEvents, dialogEvent, idOf, promptEvent, turnEndEvent } from './build.ts';
import { textOf } from './json.ts';

/** `other` is all that is said of a signal, of a headless run's end and of any exit from Codex. */
const DELIBERATE_EXITS = new Set<unknown>(['prompt_input_exit', 'exit', 'logout']);

export const readSessionStart: HookReader = ({ source, session_id }) =>
  source === 'compact'
    ? []
    : [
        {
          kind: 'session_start',
          sessionId: idOf(session_id),
          resumed: source === 'resume',
          cleared: source === 'clear',
        },
      ];

export const readSessionEnd: HookReader = ({ reason }) => {
  const switching = reason === 'clear' || reason === 'resume';
  return [{ kind: 'session_end', onPurpose: switching || DELIBERATE_EXITS.has(reason), switching }];
};

export const readPrompt: HookReader = ({ prompt }) => [promptEvent(textOf(prompt))];

export const readCall: HookReader = (payload, call) => callEvents(payload.tool_use_id, call);

export const readPermissionRequest: HookReader = (_, { question, action }) => [
  dialogEvent(question ?? action, Boolean(question)),
];

/** The start of a call needs no answer, so the call does not wait for one. */
export function commandHandler(event: string, command: string, timeout: number): Record<string, unknown> {
  return { type: 'command', command, timeout, ...(event === 'PreToolUse' && { async: true }) };
}

/** What our plugins all say in the same way. */
export const PLUGIN_READERS: Record<string, HookReader> = {
  SessionStart: ({ session_id, resumed, cleared, headless }) => [
    {
      kind: 'session_start',
      sessionId: idOf(session_id),
      resumed: resumed === true,
      cleared: cleared === true,
      headless: headless === true || undefined,
    },
  ],
  DialogClosed: () => [{ kind: 'status', state: 'busy' }],
  AtRest: () => [turnEndEvent()],
  SessionEnd: readSessionEnd,
};

export const COMPACTION_READERS: Record<string, HookReader> = {
  PreCompact: ({ trigger }) => [{ kind: 'compaction', finished: false, manual: trigger === 'manual' }],
  PostCompact: ({ trigger }) => [{ kind: 'compaction', finished: true, manual: trigger === 'manual' }],
};
