import type { Condition } from '../../domain/analysis.ts';
import type { ActionOutcome } from '../../domain/history.ts';

/** Something to do to an agent. It is stored before it is tried, and its phase before each step that cannot be undone. */
export type Job = MessageJob | LifecycleJob;

interface Queued {
  actionId: string;
  /** Null: it can only ride on the reply to a hook or heartbeat. */
  notBefore: number | null;
  attempts: number;
  /** The whole of a handoff, where the action keeps a shortened copy. */
  wholeText?: string;
}

export interface MessageJob extends Queued {
  kind: 'message';
  /** The trouble it answers. It is dropped if that has passed by the time it can be delivered. */
  about?: Condition;
  /** A person's own words. The action has only a redacted copy, and this one goes when the job does. */
  verbatim?: string;
  /** The action for the Escape that goes first. */
  interruptId?: string;
  phase?: 'interrupting' | 'typing' | 'submitting' | 'posting';
}

export interface LifecycleJob extends Queued {
  kind: 'restart' | 'start' | 'stop';
  /** The run that it was decided for. Finding another means that it has already happened. */
  runId?: string;
  resumeSessionId?: string;
  phase?: 'stopping' | 'starting' | 'restarting';
}

export interface JobResult {
  /** `retry`: nothing was done that a second try would do twice. `stale`: no longer needed. */
  outcome: Exclude<ActionOutcome, 'queued' | 'answered'> | 'retry' | 'stale' | 'unsupported';
  detail?: string;
  /** For a start: the handoff has yet to be sent. */
  handoffPending?: boolean;
}

/** For a request whose reply was lost: a start that turns out to have happened, and a message that may have gone. */
export const FOUND_RUNNING: JobResult = { outcome: 'done', detail: 'found running after an unanswered request' };
export const MAY_HAVE_GONE: JobResult = {
  outcome: 'failed',
  detail: 'the relay did not say whether it took the message, so it was not sent again',
};
