import { CONDITIONS } from '../conditions/index.ts';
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
  const { instead } = CONDITIONS[condition].words;
  const steps = lastSteps(situation);
  const files = filesChanged.slice(0, FILES_NAMED).map((file) => clip(file, 60));
  const more = filesChanged.length > files.length ? ` and ${filesChanged.length - files.length} more` : '';
  const opening =
    strategy === 'resume' ? 'You were restarted, with your conversation kept' : 'You are taking over a task';
  const given = task && ` Task: ${strategy === 'resume' ? plainLine(quote(task, 200)) : wholeTask(task, situation)}.`;
  const rest = fit(
    [
      request && `A person restarted it: ${withFullStop(request)}`,
      fault && `What the monitor saw of the last attempt: ${sentence(fault)}`,
      instead !== null && whatToAvoid(particulars),
      instead !== null && `Try instead: ${instead}.`,
      'Earlier changes are still in the working tree: check what is finished, then carry on from there.',
      steps.length > 0 && `Last steps: ${steps.map((step, index) => `(${index + 1}) ${step}`).join(' ')}.`,
      files.length > 0 && `Files changed: ${files.join(', ')}${more}.`,
      blocker && `Blocker: ${quote(blocker, 120)}.`,
      ...advice.map((text) => clip(text, 240)),
      continuityNote && `Note from the last attempt: ${quote(continuityNote, 1000)}.`,
      situation.toDo &&
        `Still on the to-do list: ${situation.toDo
          .map((item) => quote(item, 120))
          .slice(0, 10)
          .join(', ')}.`,
      trail?.nextSteps[0] && `Next step planned: ${quote(trail.nextSteps[0], 120)}.`,
      lastCommit && `Last commit: ${quote(lastCommit, 80)}.`,
    ],
    ROOM,
  );
  return `${opening}; this is attempt ${attempt}.${given ?? ''} ${plainLine(rest)}`;
}

/** A redirect such as "use pnpm instead" means nothing without what came before it, nor a task without what was added. */
function wholeTask(task: string, { earlierTask, followUps = [] }: Situation): string {
  const earlier = earlierTask && `. A person said this after interrupting the work on: "${asWritten(earlierTask)}"`;
  return `"${asWritten(task)}"${followUps.map((text) => `. Added later: "${asWritten(text)}"`).join('')}${earlier ?? ''}`;
}

export function writeFirstTask(task: string): string {
  return `Task: "${asWritten(task)}".`;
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

function whatToAvoid({ subject, result }: Particulars): string | undefined {
  if (!(subject ?? result)) return undefined;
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
