import type { Condition, Particulars } from '../domain/analysis.ts';
import { formatDuration } from '../domain/duration.ts';
import type { Situation } from '../domain/situation.ts';
import { clip, oneLine } from '../domain/text.ts';
import { BODY_LENGTH, fit, quote } from './envelope.ts';

const WAYS_OUT = 'Carry on; or, if you cannot, reply "BLOCKED:" and why; or, if it is finished, reply "DONE:".';
const ROOM = BODY_LENGTH - WAYS_OUT.length - 1;

export interface ReminderFacts {
  condition: Condition;
  /** An earlier reminder brought no progress. */
  again: boolean;
  duration: number;
  particulars: Particulars;
  situation: Situation;
  advice: string[];
}

/** Ends a reminder, whether a template or the model worded it. */
export function withWaysOut(reminder: string): string {
  return `${clip(oneLine(reminder), ROOM)} ${WAYS_OUT}`;
}

export function writeReminder(facts: ReminderFacts): string {
  const { situation, advice, condition } = facts;
  const [task, ...progress] = whereItStands(situation);
  // A loop's last step is the one already named, and an error is named as a blocker only where it is news.
  const isAboutSteps = condition === 'loop' || condition === 'error_loop' || condition === 'hung';
  // To call what has just cleared a blocker invites the answer "BLOCKED:".
  const isResume = condition === 'rate_limited' || condition === 'api_errors';
  const blocker = isAboutSteps ? undefined : (situation.failingTests ?? (!isResume && situation.errors.at(-1)));
  return fit(
    [
      facts.again && 'Second reminder.',
      opening(facts),
      task,
      advice[0] && clip(advice[0], 200),
      ...progress.slice(isAboutSteps ? 1 : 0),
      blocker && `Possible blocker: ${quote(blocker, 80)}.`,
      ...advice.slice(1),
    ],
    ROOM,
  );
}

function opening({ condition, again, duration, particulars, situation }: ReminderFacts): string {
  const { subject, result, count } = particulars;
  const time = formatDuration(duration);
  const times = count ? ` ${count} times` : '';
  switch (condition) {
    case 'loop': {
      const outcome = result ? `, each time getting ${quote(result, 90)}` : ' and learnt nothing new';
      const ask = again ? 'Stop, say what you know so far, and change course.' : 'Try another approach.';
      return `You have repeated ${subject ? quote(subject, 100) : 'the same steps'}${times}${outcome}. ${ask}`;
    }
    case 'error_loop': {
      const error = result ?? subject;
      const from = subject && result ? ` from ${quote(subject, 70)}` : '';
      const ask = again ? 'Work around it, or do another part of the task.' : 'Find its cause before you try again.';
      return `You have met the same error${times}${from}${error ? `: ${quote(error, 130)}` : ''}. ${ask}`;
    }
    case 'regression':
      return `The work is moving backward${subject ? `: ${quote(result ?? subject, 120)}` : ''}. Return to the last state that worked, and change one thing at a time.`;
    case 'hung':
      return `${subject ? quote(subject, 100) : 'Your last step'} has shown nothing new for ${time}. Do not wait on it: use a timeout, a non-interactive flag or a smaller step.`;
    case 'rate_limited':
      return 'The usage limit should have cleared by now. Resume where you stopped.';
    case 'api_errors': {
      const error = situation.errors.at(-1);
      return `Your last turn ended in an API failure${error ? ` (${quote(error, 80)})` : ''}, which may have passed. Resume where you stopped.`;
    }
    case 'minimal_replies':
      return 'Your last replies said almost nothing, so routine notices have stopped. Say in a few sentences where your work stands and what you will do next, then do it.';
    case 'silent':
      return `No heartbeat came from you for ${time}. Keep sending them, and announce any long operation.`;
    default:
      return again
        ? `There is still no progress after ${time}. Take the smallest next step now.`
        : `You have been idle for ${time}.`;
  }
}

function whereItStands({ task, lastActivity, trail, continuityNote }: Situation): (string | undefined)[] {
  const next = trail?.nextSteps[0];
  const note = continuityNote ?? trail?.notes.at(-1);
  return [
    task && `Your task: ${quote(task, 140)}.`,
    lastActivity && `Last thing done: ${quote(lastActivity, 100)}.`,
    next && `Next step: ${quote(next, 100)}.`,
    note && `Your note: ${quote(note, 120)}.`,
  ];
}

/** A reminder that a person asked for. */
export function writeCheckIn(situation: Situation): string {
  return fit(['A person is checking on your progress.', ...whereItStands(situation)], ROOM);
}

export function writeHandoffRequest(task: string | undefined): string {
  const subject = task ? ` on ${quote(task, 140)}` : '';
  return `Your context is nearly full. Write a short handoff note${subject} now: what is finished, what comes next, the files you changed, and anything in your way. Then carry on.`;
}

export function writeMoveOn(task: string | undefined, lead: string | undefined): string {
  const subject = task ? `Your task ${quote(task, 140)}` : 'Your task';
  return `${subject} is now marked blocked, and will be reassigned. Stop working on it, leave your changes as they are, and move on to other work${lead ? `, or ask ${lead} for some` : ''}.`;
}
