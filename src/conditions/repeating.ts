// One search for repetition, wherever it shows. It tells `loop`, `error_loop`, `regression` and `minimal_replies` apart.
import type { Condition, Finding } from '../domain/analysis.ts';
import { elapsed } from '../domain/clock.ts';
import { formatDuration } from '../domain/duration.ts';
import { quietSince } from '../record/progress.ts';
import type { AgentRecord } from '../record/record.ts';
import { isBusy } from '../record/state.ts';
import { awaitedSubagents } from '../record/threads.ts';
import type { DetectContext, Detector, Found } from './condition.ts';
import { detectInMessages, detectInSteps, detectInTaskStates, detectInText, recentSteps } from './repetition/index.ts';

const HIDDEN = 'The screen hides what its steps do or print. Hooks would show them';
/** What cannot be seen is a suspicion, never grounds for an interrupt or a restart. */
const HIDDEN_CONFIDENCE = 60;
/** "Still building", said before a call whose result is hidden. */
const POLLING =
  /\b(?:still (?!fail|miss|get|see|try|hit)\w+ing|in progress|under ?way|wait(?:ing)?|poll(?:ing)?|(?:not|\w+n't) (?:\w+ )?yet)\b/i;

type Search = (record: Readonly<AgentRecord>, context: DetectContext) => Finding | undefined;

const searched = new WeakMap<DetectContext, Finding | undefined>();

export const repetitionIn: Search = (record, context) => {
  if (!searched.has(context))
    searched.set(context, (record.dialog?.kind === 'loop' ? underLoopGuard : anywhere)(record, context));
  return searched.get(context);
};

export function repeating(condition: Condition): Detector {
  return (record, context) => {
    const finding = repetitionIn(record, context);
    return finding?.condition === condition ? finding : undefined;
  };
}

const anywhere: Search = (record, context) => {
  const { signs, notes, taskStates, lastProgressAt = 0 } = record;
  const { thresholds } = context;
  return (
    inSubagents(record, context) ??
    detectInText(signs.writing ?? '', thresholds) ??
    inSteps(record, context) ??
    inLog(record, context) ??
    detectInMessages(context.name, notes.messages, context) ??
    (lastProgressAt > (taskStates.movedAt ?? 0) ? undefined : detectInTaskStates(taskStates.names, thresholds))
  );
};

const inSubagents: Search = (record, context) => {
  const findings = isBusy(record) ? awaitedSubagents(record).map(({ steps }) => detectInSteps(steps, context)) : [];
  const finding = findings.find(Boolean);
  return finding && { ...finding, reason: `In a subagent: ${finding.reason}` };
};

const inSteps: Search = ({ main, signs, coverage, turn, session, lastStepAt = 0 }, context) => {
  const finding = detectInSteps(main.steps, context);
  if (finding?.condition === 'minimal_replies') return finding;
  // A new instruction gets its chance before the old steps count again.
  if (turn.prompt?.by === 'person' && lastStepAt < turn.prompt.at && !session.headless) return undefined;
  const hidden = coverage.steps ? undefined : signs.hiddenCall;
  if (!hidden) return finding;
  if (!hidden.failed && POLLING.test(hidden.say ?? '')) return undefined;
  if (finding) {
    return {
      ...finding,
      confidence: Math.min(finding.confidence, HIDDEN_CONFIDENCE),
      evidence: [...finding.evidence, HIDDEN],
    };
  }
  if (hidden.repeats <= context.thresholds.loopThreshold) return undefined;
  return {
    condition: hidden.failed ? 'error_loop' : 'loop',
    confidence: HIDDEN_CONFIDENCE,
    reason: `It has announced ${hidden.repeats} steps in a row in words that it has used before`,
    evidence: [hidden.say ?? '', hidden.action, HIDDEN],
    subject: hidden.action,
    count: hidden.repeats,
  };
};

const inLog: Search = ({ log, cursor }, { thresholds: { loopThreshold, errorLoopThreshold } }) => {
  if (cursor.framedBy) return undefined;
  // With news between the sightings of an error, it takes more of them.
  const needed = (varied: boolean): number =>
    varied ? errorLoopThreshold : Math.min(loopThreshold, errorLoopThreshold);
  const error = log.errors.find(({ count, varied }) => count >= needed(varied));
  if (error) {
    const { text, count, varied } = error;
    const reason = `The same error has come ${count} times`;
    return { condition: 'error_loop', confidence: varied ? 65 : 85, reason, evidence: [text], result: text, count };
  }
  // Programs repeat lines more readily than agents repeat steps, so it takes twice as many.
  if (!log.repeated || log.repeated.count < 2 * loopThreshold) return undefined;
  const { text, count } = log.repeated;
  const reason = `It has printed the same line ${count} times, and nothing new`;
  return { condition: 'loop', confidence: 70, reason, evidence: [text], subject: text, count };
};

/** Gemini's loop guard also stops healthy polling, so the steps must not speak against it. The call that it stopped is one more. */
const underLoopGuard: Search = (record, context) => {
  const loopThreshold = Math.max(2, context.thresholds.loopThreshold - 1);
  const finding =
    anywhere(record, { ...context, thresholds: { ...context.thresholds, loopThreshold } }) ??
    uncounted(record, context);
  return (
    finding && { ...finding, evidence: [...finding.evidence, "The CLI's own loop guard is waiting for an answer"] }
  );
};

/** Nothing speaks against the guard where results are hidden, or the screen has room for one call that never changed. */
const uncounted: Search = ({ signs, main: { steps } }) => {
  const [step, before] = recentSteps(steps)
    .filter(({ action }) => action)
    .reverse();
  const last = steps.traces.findLast(({ said }) => !said);
  const hidden = signs.hiddenCall !== undefined && step?.action === before?.action;
  const alone =
    signs.callsInView === 1 &&
    last?.out !== undefined &&
    steps.traces.every(({ act, out }) => act !== last.act || out === last.out);
  if (!step?.action || !(hidden || alone)) return undefined;
  return {
    condition: hidden || last?.error === undefined ? 'loop' : 'error_loop',
    confidence: HIDDEN_CONFIDENCE,
    reason: 'It seems to keep making the same call',
    evidence: hidden ? [step.action, HIDDEN] : [step.action],
    subject: step.action,
    result: step.output,
  };
};

/** Busy and moving, with nothing new to see. A loop and healthy polling look the same on such a screen. */
export function hiddenSteps(
  record: Readonly<AgentRecord>,
  context: DetectContext,
): Omit<Found, 'confidence'> | undefined {
  const { idleThreshold, hungThreshold } = context.thresholds;
  const since = quietSince(record);
  if (!record.coverage.screen || record.coverage.steps || !isBusy(record) || record.activeAt <= since) return undefined;
  if (record.signs.command?.waits || !context.hasPassed(since, Math.min(idleThreshold, hungThreshold)))
    return undefined;
  const reason = `It is active, but has shown nothing new for ${formatDuration(elapsed(context.clock, since))}`;
  return { reason, evidence: [HIDDEN], subject: record.notes.lastActivity };
}
