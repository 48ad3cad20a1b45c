export { foldSession, type SessionStart } from './fold.ts';
export { isLateBeat } from './heartbeat.ts';
export { newSession, restartSession, type SessionMemory } from './memory.ts';
export type { Rest } from './rest.ts';
export type { SessionContext, SessionNews } from './types.ts';
export { type SessionView, viewSession } from './view.ts';
