import type { HookProfile } from '../clis/cli.ts';
import { clisWith, cliWith } from '../clis/index.ts';
import type { AgentEvent } from '../domain/observation.ts';
import { idOf } from './events/build.ts';
import { fieldsOf, isFields, stringOf } from './events/json.ts';
import { toolCall } from './events/tools.ts';

export interface Hook {
  name: string;
  sessionId?: string;
  cwd?: string;
  events: AgentEvent[];
  /** How the reply can carry a message to the agent's model, if it can. */
  carries?: 'context' | 'block';
  contextAtTop?: boolean;
}

export type HookReply =
  | Record<string, never>
  | { decision: 'block'; reason: string }
  | { hookSpecificOutput: { hookEventName: string; additionalContext: string }; additionalContext?: string };

export const HOOK_CLIS = clisWith('hooks').map(({ name }) => name);

const MAX_EVENTS = 100;
const MAX_PATH_CHARS = 1000;

function carrierOf(profile: HookProfile, name: string, payload: unknown): Hook['carries'] {
  const { agent_id, stop_hook_active, is_interrupt } = fieldsOf(payload);
  // A subagent's hooks answer to the subagent, not to the agent that the message is for.
  if (agent_id || is_interrupt) return undefined;
  // Codex and Gemini CLI would go round for ever if each stop were blocked.
  if (name === profile.stop) return stop_hook_active ? undefined : 'block';
  return profile.contextOn.includes(name) ? 'context' : undefined;
}

/** Reads one hook's payload. An event that is not known is no error: it has no events. */
export function readHook(cliName: string, given: unknown): Hook | { error: string } {
  if (!isFields(given)) return { error: 'body: expected a JSON object' };
  const name = stringOf(given.hook_event_name);
  if (!name) return { error: "hook_event_name: expected the event's name, as the CLI sends it" };
  const cli = cliWith('hooks', cliName);
  if (!cli) return { error: `${cliName} has no hooks` };
  const profile = cli.hooks;
  const payload = profile.normalise?.(given) ?? given;
  const reader = Object.hasOwn(profile.readers, name) ? profile.readers[name] : undefined;
  const subagent = idOf(payload.agent_id);
  const events = (reader?.(payload, toolCall(cli.tools, payload.tool_name, payload.tool_input)) ?? []).slice(
    -MAX_EVENTS,
  );
  return {
    name,
    sessionId: idOf(payload.session_id),
    cwd: stringOf(payload.cwd)?.slice(-MAX_PATH_CHARS),
    events: events.map((event) => ({ ...event, fromHook: true, ...(subagent && { subagent }) })),
    carries: carrierOf(profile, name, payload),
    contextAtTop: profile.contextAtTop,
  };
}

export function replyToHook({ name, carries, contextAtTop }: Hook, message: string | undefined): HookReply {
  if (!message || !carries) return {};
  if (carries === 'block') return { decision: 'block', reason: message };
  // The hook script passes on only a reply that starts in this way.
  const reply = { hookSpecificOutput: { hookEventName: name, additionalContext: message } };
  return contextAtTop ? { ...reply, additionalContext: message } : reply;
}
