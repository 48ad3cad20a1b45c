// Questions about the record that several conditions ask. Nothing here writes.
import { PROFILES } from '../clis/index.ts';
import type { Assessment, TypingHazard } from '../domain/analysis.ts';
import type { AgentRecord, BackgroundWork, Session } from './record.ts';
import { isClaimedDone, taskOf } from './task.ts';

type Known = Readonly<AgentRecord>;

export function isOnlyBeating({ heartbeat, turn, sources }: Known): boolean {
  return heartbeat?.status === 'active' && turn.state === 'unknown' && !sources.output;
}

/** The CLI said that it was closing, and no screen shows otherwise. */
export function sessionEnd({ session, coverage }: Known): Session['ended'] {
  return coverage.screen ? undefined : session.ended;
}

export function isBusy(record: Known): boolean {
  if (record.process !== 'running' || record.dialog || sessionEnd(record)) return false;
  return record.turn.state === 'busy' || isOnlyBeating(record);
}

/** A heartbeat that says `paused` or `completed` holds until the next one, or until new work is seen. */
export function declaredStatus({ heartbeat, turn }: Known): 'paused' | 'completed' | undefined {
  if (!heartbeat || heartbeat.status === 'active') return undefined;
  return turn.state === 'busy' && turn.source !== 'output' && turn.since > heartbeat.receivedAt
    ? undefined
    : heartbeat.status;
}

/** What will wake an agent that is at rest. A dev server left running behind finished work will not. */
export function awaitedWork(record: Known): BackgroundWork[] {
  const { background, ending, turn, hold } = record;
  if (turn.state !== 'over' || hold || sessionEnd(record) || ending?.closing === 'cleared') return [];
  const startedThisTurn = ({ since }: BackgroundWork): boolean => since >= (turn.prompt?.at ?? 0);
  const waitsForShell = (shell: BackgroundWork): boolean =>
    ending?.closing === 'paused' || (ending?.closing !== 'done' && startedThisTurn(shell));
  return background.filter((work) => work.kind !== 'shell' || waitsForShell(work));
}

/** A session that ends between turns has nothing left to do, unless a person quit an agent that had. */
export function endedInGoodOrder(record: Known): boolean {
  const { turn, hold } = record;
  const end = sessionEnd(record);
  if (!end || end.switching) return end !== undefined;
  const cutShort = turn.state === 'busy' || turn.state === 'failed';
  return !cutShort && (!hold || turn.state === 'fresh' || isClaimedDone(record));
}

export function workOf(record: Known): Assessment['work'] {
  if (declaredStatus(record) === 'completed' || endedInGoodOrder(record)) return 'finished';
  // With Codex, our own reminder's "DONE:" can be on screen while it is hung.
  if (isClaimedDone(record) && !isBusy(record) && awaitedWork(record).length === 0) return 'finished';
  return record.turn.state === 'fresh' && !taskOf(record) && !record.heartbeat ? 'none' : 'unfinished';
}

/** Why nothing may be typed, if there is a reason. */
export function hazardOf(record: Known): TypingHazard | undefined {
  const { signs, cursor, failure } = record;
  const whose = signs.draft?.whose;
  if (record.process !== 'running') return 'gone';
  // What is typed at a command that reads no input is left for the shell.
  if (record.atShell || signs.shell || (cursor.hasScreen && !signs.cli && signs.command)) return 'shell';
  if (record.stream?.live || (record.session.headless && cursor.hasScreen)) return 'shell';
  if (sessionEnd(record)) return 'gone';
  if (record.dialog) return 'dialog';
  if (record.personAttached) return 'person';
  if (record.sources.unread) return 'unreadable';
  if (whose === 'person' || whose === 'broker') return 'draft';
  if (failure?.condition === 'rate_limited' && failure.selfRecovering) return 'limit_wait';
  if (whose === 'ours') return 'own_draft';
  // Where dialogs cannot be seen, any open call may be one.
  if (!record.coverage.dialogs && record.main.calls.length > 0) return 'dialog';
  // A known CLI without its input box is showing something that has no pattern here, and it may be a dialog.
  const expected = cursor.hasScreen && !signs.atPrompt && PROFILES.some(({ name }) => name === record.cli);
  return !signs.cli && (cursor.framedBy || expected) ? 'unreadable' : undefined;
}
