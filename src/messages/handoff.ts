import type { Condition, Particulars } from '../domain/analysis.ts';
import type { Step } from '../domain/observation.ts';
import { redact } from '../domain/redact.ts';
import type { Situation } from '../domain/situation.ts';
import { clip, oneLine, withFullStop } from '../domain/text.ts';
import { fit, plainLine, quote } from './envelope.ts';

/** For all but the task. */
const ROOM = 5000;
const FILES_NAMED = 8;
export const HANDOFF_STEPS = 5;

const SOMETHING_ELSE: Partial<Record<Condition, string>> = {
  loop: 'question the assumption behind that step, and reach the goal another way',
  error_loop: "read the error's source and fix its cause, or work around that part",
  regression: 'go back to the last state that worked, and change one thing at a time',
  hung: 'give long commands a timeout and non-interactive flags',
  context_full: 'read files in parts and keep command output short',
  memory: 'work on smaller pieces, and stop background processes that you no longer need',
  minimal_replies: 'say in full where the work stands, then take the next step',
  critical_error: 'find what caused the fatal error before repeating the last step',
};

export interface HandoffFacts {
  strategy: 'resume' | 'fresh';
  attempt: number;
  condition: Condition;
  /** What was wrong with it, if anything was. */
  fault?: string;
  /** A person's reason for restarting it. */
  request?: string;
  particulars: Particulars;
  situation: Situation;
  advice: string[];
}

/** Built from outside, since a stuck agent cannot be relied on to write it. What matters most comes first. */
export function writeHandoff(facts: HandoffFacts): string {
  const { strategy, attempt, condition, fault, request, particulars, situation, advice } = facts;
  const { task, trail, continuityNote, filesChanged, lastCommit } = situation;
  const blocker = situation.failingTests ?? situation.errors.at(-1);
  const steps = lastSteps(situation);
  const files = filesChanged.slice(0, FILES_NAMED).map((file) => clip(file, 60));
  const more = filesChanged.length > files.length ? ` and ${filesChanged.length - files.length} more` : '';
  const opening =
    strategy === 'resume' ? 'You were restarted, with your conversation kept' : 'You are taking over a task';
  const given = task && ` Task: ${strategy === 'resume' ? plainLine(quote(task, 200)) : `"${asWritten(task)}"`}.`;
  const rest = fit(
    [
      request && `A person restarted it: ${withFullStop(request)}`,
      fault && `What the monitor saw of the last attempt: ${sentence(fault)}`,
      whatToAvoid(condition, particulars),
      SOMETHING_ELSE[condition] && `Try instead: ${SOMETHING_ELSE[condition]}.`,
      'Earlier changes are still in the working tree: check what is finished, then carry on from there.',
      steps.length > 0 && `Last steps: ${steps.map((step, index) => `(${index + 1}) ${step}`).join(' ')}.`,
      files.length > 0 && `Files changed: ${files.join(', ')}${more}.`,
      blocker && `Blocker: ${quote(blocker, 120)}.`,
      ...advice.map((text) => clip(text, 240)),
      continuityNote && `Note from the last attempt: ${quote(continuityNote, 1000)}.`,
      trail?.nextSteps[0] && `Next step planned: ${quote(trail.nextSteps[0], 120)}.`,
      lastCommit && `Last commit: ${quote(lastCommit, 80)}.`,
    ],
    ROOM,
  );
  return `${opening}; this is attempt ${attempt}.${given ?? ''} ${plainLine(rest)}`;
}

/** With its line breaks and indents, but nothing that a terminal would take for a key. */
function asWritten(task: string): string {
  return redact(task)
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replaceAll('\t', '    ')
    .replace(/[^\P{Cc}\n]/gu, ' ');
}

function sentence(text: string): string {
  return withFullStop(clip(oneLine(text), 160));
}

function whatToAvoid(condition: Condition, { subject, result }: Particulars): string | undefined {
  if (!(condition in SOMETHING_ELSE) || !(subject ?? result)) return undefined;
  const outcome = subject && result ? `, which gave ${quote(result, 120)}` : '';
  return `Avoid: ${quote(subject ?? result ?? '', 120)}${outcome}.`;
}

/** Where the source has no steps, its last lines stand in for them. */
function lastSteps({ steps, logLines }: Situation): string[] {
  const describe = ({ say, action, output }: Step): string =>
    `${quote(action ?? say ?? '', 60)}${action && output ? ` gave ${quote(output, 45)}` : ''}`;
  if (steps.length > 0) return steps.slice(-HANDOFF_STEPS).map(describe);
  return logLines
    .filter((line) => /\w/.test(line))
    .slice(-HANDOFF_STEPS)
    .map((line) => quote(line, 80));
}
