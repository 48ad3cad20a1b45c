import { SECOND } from '../domain/duration.ts';
import { afterShellPrompt, FAREWELL } from '../reading/prompts.ts';
import { quietSince } from '../record/progress.ts';
import type { AgentRecord } from '../record/record.ts';
import { endedInGoodOrder, sessionEnd } from '../record/state.ts';
import { type ConditionRules, type Detector, NO_ADVICE } from './condition.ts';
import { ESCALATE, RESUME_NOW, UNSURE } from './ladder.ts';
import { repetitionIn } from './repeating.ts';

/** A CLI's `SessionEnd` hook can overtake its `Stop`. */
const LAST_HOOKS_MS = 10 * SECOND;

const detect: Detector = (record, context) => {
  const { thresholds, hasPassed } = context;
  const { process, signs, notes, failure } = record;
  const evidence = (): string[] => lastSigns(record);
  if (process === 'released') return { confidence: 100, reason: 'It was stopped on purpose', evidence: evidence() };
  // A series of runs has no process between two of them, and is judged by what keeps failing.
  if (record.session.headless && (failure || repetitionIn(record, context))) return undefined;
  const reason = record.hold?.by === 'quit' ? 'A person quit it' : undefined;
  if (process === 'exited') return { confidence: 100, reason: reason ?? 'Its process is gone', evidence: evidence() };
  if (record.atShell || signs.shell) {
    const quit = { reason: reason ?? 'It has quit to a shell', evidence: evidence() };
    if (record.atShell || signs.shell === 'quit' || record.cursor.framedBy) return { ...quit, confidence: 90 };
    // With no sign of an ending, the shell may be about to start the agent, or be between two of its commands.
    const abandoned = notes.logLines.length > 1 && hasPassed(quietSince(record), thresholds.idleThreshold);
    return abandoned ? { ...quit, confidence: 65 } : undefined;
  }
  const end = sessionEnd(record);
  if (!end || endedInGoodOrder(record)) return undefined;
  // A restart cannot mend a want of credentials or credit.
  if (failure?.condition === 'auth' || failure?.condition === 'quota') return undefined;
  return {
    confidence: end.onPurpose || hasPassed(end.at, LAST_HOOKS_MS) ? 90 : UNSURE,
    reason: reason ?? 'Its session ended in the middle of a turn',
    evidence: notes.lastWords ? [notes.lastWords] : [],
    since: end.at,
  };
};

/** A CLI that dies leaves its frame behind, so the bottom of its screen says nothing of how it ended. */
function lastSigns({ notes, signs }: Readonly<AgentRecord>): string[] {
  const rows = (notes.screen ?? notes.logLines).filter(Boolean);
  if (!signs.cli) return rows.slice(-3);
  const isEnding = (row: string): boolean =>
    FAREWELL.test(row.replace(/^\W+/, '')) || afterShellPrompt(row) !== undefined;
  const ending = rows.slice(-12).filter(isEnding);
  return [notes.lastActivity ?? '', notes.lastWords ?? '', ...ending.slice(-2)].filter(Boolean);
}

export const exited: ConditionRules = {
  status: 'stuck',
  cause: 'error',
  detect,
  ladder: () => ({ ...ESCALATE, restart: RESUME_NOW }),
  words: {
    label: 'Exited',
    state: 'no longer running',
    meaning: "the agent's own process is gone",
    nextStep: null,
    ...NO_ADVICE,
  },
};
