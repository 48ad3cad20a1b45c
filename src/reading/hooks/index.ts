import type { AgentEvent } from '../../domain/observation.ts';
import { type AgentCli, idOf } from '../events/build.ts';
import { fieldsOf, isFields, stringOf } from '../events/json.ts';
import { CLAUDE_HOOKS } from './claude.ts';
import { CODEX_HOOKS } from './codex.ts';
import type { HookProfile } from './common.ts';
import { GEMINI_HOOKS } from './gemini.ts';

export interface Hook {
  name: string;
  sessionId?: string;
  cwd?: string;
  events: AgentEvent[];
  /** How the reply can carry a message to the agent's model, if it can. */
  carries?: 'context' | 'block';
}

export type HookReply =
  | Record<string, never>
  | { decision: 'block'; reason: string }
  | { hookSpecificOutput: { hookEventName: string; additionalContext: string } };

const PROFILES: Record<AgentCli, HookProfile> = { claude: CLAUDE_HOOKS, codex: CODEX_HOOKS, gemini: GEMINI_HOOKS };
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
export function readHook(cli: AgentCli, payload: unknown): Hook | { error: string } {
  if (!isFields(payload)) return { error: 'body: expected a JSON object' };
  const name = stringOf(payload.hook_event_name);
  if (!name) return { error: "hook_event_name: expected the event's name, as the CLI sends it" };
  const profile = PROFILES[cli];
  const reader = Object.hasOwn(profile.readers, name) ? profile.readers[name] : undefined;
  const subagent = idOf(payload.agent_id);
  const events = (reader?.(payload) ?? []).slice(-MAX_EVENTS);
  return {
    name,
    sessionId: idOf(payload.session_id),
    cwd: stringOf(payload.cwd)?.slice(-MAX_PATH_CHARS),
    events: events.map((event) => ({ ...event, fromHook: true, ...(subagent && { subagent }) })),
    carries: carrierOf(profile, name, payload),
  };
}

export function replyToHook({ name, carries }: Hook, message: string | undefined): HookReply {
  if (!message || !carries) return {};
  if (carries === 'block') return { decision: 'block', reason: message };
  return { hookSpecificOutput: { hookEventName: name, additionalContext: message } };
}
