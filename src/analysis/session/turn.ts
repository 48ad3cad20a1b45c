import type { AgentEvent } from '../../domain/observation.ts';
import type { SessionMemory, Turn } from './memory.ts';

function stateAfter(event: AgentEvent, current: Turn['state'] | undefined): Turn['state'] | undefined {
  switch (event.kind) {
    case 'prompt':
    case 'call':
      return 'busy';
    case 'result':
      // In a transcript, a command left running in the background can finish after its turn.
      return !event.fromHook && (current === 'over' || current === 'interrupted') ? undefined : 'busy';
    case 'interrupted':
      return 'interrupted';
    case 'api_error':
      return 'failed';
    case 'turn_end':
      if (event.waiting) return 'waiting';
      // Without words it only says "at rest", which adds nothing to a rest whose cause is known.
      return event.text !== undefined || current === undefined || current === 'busy' ? 'over' : undefined;
    default:
      return undefined;
  }
}

/**
 * Follows the main agent's turn. Each source is in order but one trails the other, so an echo counts only when the
 * turn was last moved by the echo's own source.
 */
export function advanceTurn(session: SessionMemory, event: AgentEvent, at: number, echo: boolean): void {
  const { turn } = session;
  const { fromHook = false } = event;
  const state = stateAfter(event, turn?.state);
  if (!state || (echo && turn?.fromHook !== fromHook)) return;
  session.turn = { state, since: turn?.state === state && state === 'busy' ? turn.since : at, fromHook };
  if (state === 'busy' && (fromHook || at > (session.ended?.at ?? 0))) session.ended = undefined;
  if (state !== 'busy' && echo) session.main.calls = [];
  // A hook lists what still runs at a stop, so any subagent left here has ended unheard.
  if (state === 'over' && fromHook) session.subagents = [];
  // A turn that ends without words must not be judged by those of the one before.
  if (event.kind === 'turn_end' && (event.text !== undefined || turn?.state === 'busy')) session.lastWords = event.text;
}

/** Nothing reports that a dialog was answered, so it stands until its thread is seen to have moved on. */
export function followDialog(session: SessionMemory, event: AgentEvent, at: number): void {
  if (event.kind === 'dialog') {
    // A transcript that trails the hooks would reopen a dialog that they have closed.
    if (session.heard.hooks && !event.fromHook) return;
    session.dialog ??= { question: event.question, text: event.text, at, subagent: event.subagent };
    return;
  }
  const movedOn = ['result', 'turn_end', 'interrupted', 'api_error'].includes(event.kind);
  const prompted = event.kind === 'prompt' && event.text !== '' && !event.subagent;
  if (prompted || (movedOn && event.subagent === session.dialog?.subagent)) session.dialog = undefined;
}

/** Counts the requests that the model has not answered, and keeps the error that ended a turn. */
export function followApi(session: SessionMemory, event: AgentEvent, at: number, echo: boolean): void {
  const { requests, apiError } = session;
  if (event.kind === 'api_request') {
    session.requests = { count: (requests?.count ?? 0) + 1, firstAt: requests?.firstAt ?? at };
    return;
  }
  if (event.kind !== 'prompt') session.requests = undefined;
  if (event.kind === 'api_error') {
    const { text, code, resetAt } = event;
    if (!echo) session.apiError = { text, code, resetAt, at, count: (apiError?.count ?? 0) + 1 };
    else if (apiError && resetAt) Object.assign(apiError, { code, resetAt });
  } else if (!echo && (event.kind === 'call' || event.kind === 'result' || (event.kind === 'turn_end' && event.text))) {
    session.apiError = undefined;
  }
}
