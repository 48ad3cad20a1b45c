import { PROFILES } from '../clis/index.ts';
import type { TypingHazard } from '../domain/analysis.ts';
import type { AgentMemory } from './memory.ts';
import type { SessionView } from './session/index.ts';

/** Why nothing may be typed, if there is a reason. */
export function hazardOf(memory: AgentMemory, session: SessionView, unread: boolean): TypingHazard | undefined {
  const { signs, source, framedBy } = memory.output;
  const { draft, failure } = signs;
  if (memory.process !== 'running') return 'gone';
  // What is typed at a command that reads no input is left for the shell.
  if (memory.atShell || signs.shell || (source === 'screen' && signs.command)) return 'shell';
  if (signs.dialog) return 'dialog';
  if (memory.personAttached) return 'person';
  if (unread) return 'unreadable';
  if (draft?.whose === 'person' || draft?.whose === 'broker') return 'draft';
  if (failure?.condition === 'rate_limited' && failure.selfRecovering) return 'limit_wait';
  if (draft?.whose === 'ours') return 'own_draft';
  // A known CLI without its input box is showing something that has no pattern here, and it may be a dialog.
  const expected = memory.screen && !signs.atPrompt && PROFILES.some(({ name }) => name === memory.cli);
  if (!signs.cli && (framedBy || expected)) return 'unreadable';
  return source === 'cli' ? undefined : session.hazard;
}
