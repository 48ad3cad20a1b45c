import type { AgentEvent } from '../../domain/observation.ts';
import { callEvent, dialogEvent, idOf, promptEvent, questionEvent } from '../events/build.ts';
import { type Fields, textOf } from '../events/json.ts';
import { type ToolCall, toolCall } from '../events/tools.ts';

export type HookReader = (payload: Fields) => AgentEvent[];

/** What one CLI's hooks mean, and which of their replies reach its model. */
export interface HookProfile {
  readers: Record<string, HookReader>;
  /** Events whose reply can add context. */
  contextOn: string[];
  /** The event at a turn's end, whose reply can make the turn go on. */
  stop: string;
}

/** `other` is all that is said of a signal, of a headless run's end and of any exit from Codex. */
const DELIBERATE_EXITS = new Set<unknown>(['prompt_input_exit', 'exit', 'logout']);

export function callOf(payload: Fields): ToolCall {
  return toolCall(payload.tool_name, payload.tool_input);
}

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

export const readCall: HookReader = (payload) => [callEvent(payload.tool_use_id, callOf(payload))];

export const readPermissionRequest: HookReader = (payload) => [
  questionEvent(payload.tool_name, payload.tool_input) ?? dialogEvent(callOf(payload).action),
];

export const COMPACTION_READERS: Record<string, HookReader> = {
  PreCompact: () => [{ kind: 'compaction', finished: false }],
  PostCompact: () => [{ kind: 'compaction', finished: true }],
};
