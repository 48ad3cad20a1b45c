import type { Assessment, Finding, TypingHazard } from '../../domain/analysis.ts';
import { detectApiError } from './api-error.ts';
import { detectBackgroundWait } from './background.ts';
import { detectLowContext, detectThrashing, percentLeft } from './context.ts';
import { detectDialog } from './dialog.ts';
import { currentWait, detectHang } from './hang.ts';
import { detectDeclaredRest, detectSilence, silentAt } from './heartbeat.ts';
import type { SessionMemory } from './memory.ts';
import { type Rest, restOf } from './rest.ts';
import { detectRetries } from './retries.ts';
import { detectCleared, detectSessionEnd } from './session-end.ts';
import { detectStuckSubagent } from './subagent.ts';
import type { SessionContext, SessionDetector } from './types.ts';

/** Most urgent first. */
const DETECTORS: SessionDetector[] = [
  detectDialog,
  detectApiError,
  detectThrashing,
  detectStuckSubagent,
  detectHang,
  detectRetries,
  detectSilence,
  detectLowContext,
  detectCleared,
  detectDeclaredRest,
  detectBackgroundWait,
];

export interface SessionView {
  /** Most urgent first. */
  findings: Finding[];
  /** Absent when neither events nor heartbeats tell. */
  busy?: boolean;
  rest?: Rest;
  /** Hooks or a transcript supply this agent's steps. */
  reportsSteps: boolean;
  hazard?: TypingHazard;
  lastWords?: string;
  /** As its heartbeats name it. */
  task?: string;
  work?: Assessment['work'];
  /** The last active beat of an agent known by nothing else, which is all the progress that it can show. */
  aliveAt?: number;
  contextPercentLeft?: number;
  recheckAt?: number;
}

function findingsOf(session: SessionMemory, context: SessionContext): Finding[] {
  const end = detectSessionEnd(session, context);
  if (!end) return DETECTORS.flatMap((detect) => detect(session, context) ?? []);
  // A restart cannot mend what made a session fail for want of credentials or credit.
  const error = end.condition === 'exited' ? detectApiError(session, context) : undefined;
  return error?.condition === 'auth' || error?.condition === 'quota' ? [error, end] : [end];
}

function hazardOf(
  session: SessionMemory,
  findings: Finding[],
  { hasScreen }: SessionContext,
): TypingHazard | undefined {
  if (hasScreen) return undefined;
  if (session.ended) return 'gone';
  if (session.dialog) return 'dialog';
  const selfResuming = findings.some((each) => each.condition === 'rate_limited' && each.selfRecovering);
  return selfResuming ? 'limit_wait' : undefined;
}

function workOf(session: SessionMemory, findings: Finding[]): Assessment['work'] | undefined {
  if (findings.some((finding) => finding.condition === 'done')) return 'finished';
  return session.heartbeat || session.turn?.state === 'busy' ? 'unfinished' : undefined;
}

/** What the session means at this moment. */
export function viewSession(session: SessionMemory, context: SessionContext): SessionView {
  const { heartbeat, turn, heard } = session;
  const findings = findingsOf(session, context);
  const beating = heartbeat?.status === 'active' && !turn && !context.hasOutput;
  const deadlines = [silentAt(session, context), currentWait(session, context)?.due].filter(
    (due): due is number => due !== undefined && due > context.clock.now,
  );
  return {
    findings,
    busy: turn ? turn.state === 'busy' && !session.ended : beating || undefined,
    rest: restOf(session),
    reportsSteps: Boolean(heard.hooks || heard.transcript),
    hazard: hazardOf(session, findings, context),
    lastWords: session.lastWords,
    task: heartbeat?.currentTask,
    work: workOf(session, findings),
    aliveAt: beating ? heartbeat.receivedAt : undefined,
    contextPercentLeft: percentLeft(session.context),
    recheckAt: deadlines.length > 0 ? Math.min(...deadlines) : undefined,
  };
}
