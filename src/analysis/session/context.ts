import { MINUTE } from '../../domain/duration.ts';
import type { AgentEvent } from '../../domain/observation.ts';
import { type ContextUse, remember, type SessionMemory } from './memory.ts';
import type { SessionDetector } from './types.ts';

/** Compaction is thrashing when this many come within the period, with at most this many steps between each. */
export const THRASH = { compactions: 3, periodMs: 30 * MINUTE, steps: 6 };
/** Growth in one reading, as a share of the window, that counts as a jump. */
export const JUMP_SHARE = 0.25;

export function followContext(session: SessionMemory, event: AgentEvent, at: number): void {
  const { context } = session;
  if (event.kind === 'tokens') {
    context.window = event.window ?? context.window;
    if (event.used === undefined || event.used === context.used) return;
    context.jump = event.used - (context.used ?? event.used);
    context.used = event.used;
  } else if (event.kind === 'result') {
    if (++context.stepsSinceCompaction > THRASH.steps) context.compactions = [];
  } else if (event.kind === 'compaction' && event.finished) {
    context.compactions = context.compactions.filter((time) => at - time <= THRASH.periodMs);
    // At rest it is a person's doing.
    if (session.turn?.state === 'busy') remember(context.compactions, at, THRASH.compactions);
    Object.assign(context, { used: undefined, jump: undefined, stepsSinceCompaction: 0 });
    if (session.turn?.state === 'failed') session.turn = { ...session.turn, state: 'interrupted', since: at };
  }
}

export function percentLeft({ used, window }: ContextUse): number | undefined {
  if (used === undefined || !window) return undefined;
  return Math.max(0, Math.round(100 * (1 - used / window)));
}

export const detectThrashing: SessionDetector = ({ context: { compactions } }) => {
  if (compactions.length < THRASH.compactions) return undefined;
  return {
    condition: 'context_full',
    confidence: 85,
    reason: 'The context fills again straight after each compaction',
    evidence: [`${compactions.length} compactions with at most ${THRASH.steps} steps between them`],
    count: compactions.length,
    since: compactions.at(-1),
  };
};

/** Near the limit, or one more jump like the last away from it. */
export const detectLowContext: SessionDetector = ({ context }, { thresholds }) => {
  const left = percentLeft(context);
  if (left === undefined) return undefined;
  const { used = 0, window = 0, jump = 0 } = context;
  const jumped = jump >= window * JUMP_SHARE && used + jump >= window;
  if (left > thresholds.contextLowPercent && !jumped) return undefined;
  return {
    condition: 'context_low',
    confidence: 90,
    reason: `${left}% of the context is left${jumped ? ' after a sudden jump' : ''}`,
    evidence: [`${used} of ${window} tokens used`, ...(jumped ? [`${jump} tokens came in one step`] : [])],
  };
};
