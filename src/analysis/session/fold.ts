import type { AgentEvent, Observation } from '../../domain/observation.ts';
import { followContext } from './context.ts';
import { foldHeartbeat } from './heartbeat.ts';
import { isEcho, isRepeat } from './ledger.ts';
import { blankConversation, type SessionMemory } from './memory.ts';
import { foldSubagentEvent } from './subagent.ts';
import { advanceThread, echoInThread } from './thread.ts';
import { advanceTurn, followApi, followDialog } from './turn.ts';
import type { SessionNews } from './types.ts';

export type SessionStart = Extract<AgentEvent, { kind: 'session_start' }>;

function startSession(session: SessionMemory, event: SessionStart, at: number, news: SessionNews): void {
  const { sessionId: known, ended } = session;
  const { sessionId = known, fromHook = false } = event;
  // A new process starts with a new memory, so another transcript means that this one has changed conversations.
  const cleared = event.cleared || ended?.switching || (known !== undefined && !fromHook);
  const another = sessionId !== known && (known !== undefined || cleared);
  session.sessionId = sessionId;
  if (event.resumed && !(another && cleared)) {
    const cutShort = session.turn?.state === 'busy' || session.turn?.state === 'waiting';
    if (cutShort) session.turn = { state: 'interrupted', since: at, fromHook };
    Object.assign(session, { ended: undefined, dialog: undefined, subagents: [] });
    session.main.calls = [];
  } else if (another || (ended && fromHook)) {
    Object.assign(session, blankConversation());
    Object.assign(news, { fresh: true, cleared, steps: [], prompts: [] });
    session.turn = { state: cleared ? 'cleared' : 'fresh', since: at, fromHook };
  } else {
    session.turn ??= { state: 'fresh', since: at, fromHook };
  }
}

function foldEvent(session: SessionMemory, event: AgentEvent, at: number, news: SessionNews): void {
  if (isRepeat(session.ledger, event)) return;
  const echo = isEcho(session.ledger, event);
  if (event.kind !== 'result') session.heard[event.fromHook ? 'hooks' : 'transcript'] = true;
  if (!echo) followDialog(session, event, at);
  if (!echo && event.kind === 'result') news.files.push(...(event.files ?? []));
  if (event.subagent !== undefined) {
    if (foldSubagentEvent(session, event.subagent, event, at, echo)) news.progressAt = at;
    return;
  }

  if (event.kind === 'session_start') startSession(session, event, at, news);
  if (event.kind === 'session_end') session.ended ??= { onPurpose: event.onPurpose, switching: event.switching, at };
  if (event.kind === 'say' && session.turn?.state === 'busy') session.lastWords = event.text;
  advanceTurn(session, event, at, echo);
  followApi(session, event, at, echo);
  if (echo) {
    echoInThread(session.main, event);
    return;
  }
  session.main.lastEventAt = Math.max(session.main.lastEventAt, at);
  followContext(session, event, at);
  if (event.kind === 'prompt' && event.text) news.prompts.push({ text: event.text, at });
  for (const step of advanceThread(session.main, event, at, !session.heard.transcript)) news.steps.push({ step, at });
}

/** Gemini's transcript writes a reply as if it were final, then writes it again with its calls. */
function isFalseEnd(events: AgentEvent[], index: number): boolean {
  const [event, next] = [events[index], events[index + 1]];
  if (event?.kind !== 'turn_end' || next?.kind !== 'call' || event.fromHook) return false;
  return event.at !== undefined && event.at === next.at;
}

/** Takes in an observation's events and heartbeats, in place. */
export function foldSession(
  session: SessionMemory,
  { events = [], heartbeats = [] }: Pick<Observation, 'events' | 'heartbeats'>,
  now: number,
): SessionNews {
  const news: SessionNews = { steps: [], prompts: [], files: [], fresh: false };
  for (const heartbeat of heartbeats) foldHeartbeat(session, heartbeat, news);
  for (const [index, event] of events.entries()) {
    if (!isFalseEnd(events, index)) foldEvent(session, event, Math.min(event.at ?? now, now), news);
  }
  return news;
}
