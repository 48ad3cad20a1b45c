import { CONDITIONS } from '../conditions/index.ts';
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
  const isAboutSteps = ['loop', 'error_loop', 'hung'].includes(condition);
  // To call what has just cleared a blocker invites the answer "BLOCKED:".
  const isResume = CONDITIONS[condition].cause === 'provider';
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
  const write = CONDITIONS[condition].words.reminder ?? CONDITIONS.idle.words.reminder;
  return write?.({ ...particulars, again, time: formatDuration(duration), situation }) ?? '';
}

function whereItStands({ task, lastActivity, toDo, trail, continuityNote }: Situation): (string | undefined)[] {
  const next = toDo?.[0] ?? trail?.nextSteps[0];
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
