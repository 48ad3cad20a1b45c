import { CONDITIONS } from '../../conditions/index.ts';
import type { Condition, Particulars } from '../../domain/analysis.ts';
import { hash } from '../../domain/text.ts';
import { describeLesson } from '../../messages/lessons.ts';
import { lastStep } from '../jobs/credit.ts';
import type { Agent, Episode } from '../state.ts';
import type { Transaction } from '../transaction.ts';

const MAX_LESSONS = 100;

/** An error is the same failure whichever command met it, and whatever its numbers were. */
function signatureOf(condition: Condition, { subject, result }: Particulars): string {
  const gist = (condition === 'error_loop' ? result : undefined) ?? subject ?? '';
  return `${condition}:${hash(gist.toLowerCase().replace(/\d+/g, '0')).toString(36)}`;
}

/** What the agent has just done that worked. Looking around, waiting and trying the same again teach nothing. */
export function wayOutOf(tx: Transaction, agent: Agent, { particulars }: Episode): string | undefined {
  const step = tx.situation(agent.name).steps.findLast(({ action }) => action);
  const isPassive = step?.kind !== undefined && step.kind !== 'shell' && step.kind !== 'edit';
  return isPassive || step?.failed || step?.action === particulars.subject ? undefined : step?.action;
}

/** Only an ending that names something that worked is a lesson. */
export function learnFrom(tx: Transaction, episode: Episode): void {
  const { condition, particulars } = episode;
  // Only what comes from how the work was done could be avoided next time.
  if (CONDITIONS[condition].words.instead === null) return;
  const signature = signatureOf(condition, particulars);
  const { lessons } = tx.fleet;
  const known = lessons.find((lesson) => lesson.signature === signature);
  const wayOut = episode.wayOut ?? known?.wayOut;
  if (!wayOut) return;
  const count = (known?.count ?? 0) + 1;
  const { subject, result } = particulars;
  tx.fleet.lessons = [
    { signature, condition, subject, result, endedBy: lastStep(episode), wayOut, count, lastAt: tx.now },
    ...lessons.filter((lesson) => lesson.signature !== signature),
  ].slice(0, MAX_LESSONS);
}

/** What bears on this trouble: the project's advice for it, what ended it last time, then general advice. */
export function adviceFor(tx: Transaction, agent: Agent, condition: Condition): string[] {
  const { particulars, analysis } = agent.assessment;
  const evidence = [particulars.subject, particulars.result, ...analysis.evidence].join('\n').toLowerCase();
  const fitting = [...tx.relay.advice, ...tx.config.advice].filter(
    (advice) =>
      (advice.condition === undefined || advice.condition === condition) &&
      (advice.match === undefined || evidence.includes(advice.match.toLowerCase())),
  );
  const signature = signatureOf(condition, particulars);
  const lesson = tx.fleet.lessons.find((known) => known.signature === signature);
  return [
    ...fitting.filter((advice) => advice.condition ?? advice.match).map(({ text }) => text),
    ...(lesson?.wayOut ? [describeLesson(lesson)] : []),
    ...fitting.filter((advice) => !(advice.condition ?? advice.match)).map(({ text }) => text),
  ];
}
