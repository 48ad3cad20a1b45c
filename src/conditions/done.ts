import { declaredStatus, sessionEnd, workOf } from '../record/state.ts';
import { type ConditionRules, type Detector, NO_ADVICE } from './condition.ts';
import { contextLow } from './context-low.ts';
import { repetitionIn } from './repeating.ts';

const detect: Detector = (record, context) => {
  const { ending, heartbeat, session, notes } = record;
  if (workOf(record) !== 'finished' || record.dialog) return undefined;
  // Each run of a series ends in good order, however often it meets the same error.
  if (session.headless && repetitionIn(record, context)) return undefined;
  const end = sessionEnd(record);
  // The CLI's own warning that its context is low outranks `done` as a label.
  if (!end && record.context.meter?.shown && contextLow.detect(record, context)) return undefined;
  if (declaredStatus(record) === 'completed') {
    return {
      confidence: 95,
      reason: 'Its heartbeat says "completed"',
      evidence: heartbeat?.currentTask ? [heartbeat.currentTask] : [],
    };
  }
  if (ending?.closing === 'cleared') {
    return {
      confidence: 90,
      reason: 'Its conversation was cleared, and it has had no prompt since',
      evidence: [],
      since: ending.since,
    };
  }
  const words = ending?.words ?? notes.lastWords;
  const found = { evidence: words ? [words] : [], subject: words, since: ending?.since ?? end?.at };
  if (ending?.closing === 'done')
    return { ...found, confidence: 90, reason: 'It ended its turn with nothing left to do' };
  if (end)
    return {
      ...found,
      confidence: 90,
      reason: end.onPurpose ? 'Its session was closed on purpose' : 'Its session ended after its last turn',
    };
  // Reminding a finished agent does harm, so an ending that promises nothing more is taken for the end.
  return {
    ...found,
    confidence: 60,
    unconfirmed: true,
    reason: 'It ended its turn without saying whether the task is finished',
  };
};

export const done: ConditionRules = {
  status: 'idle',
  cause: 'none',
  detect,
  ladder: () => undefined,
  words: {
    label: 'Done',
    state: 'out of work',
    meaning: 'the task is finished or the question answered, whether or not it offers more',
    nextStep: 'Give the team more work, or stop the agents that you no longer need.',
    ...NO_ADVICE,
  },
};
