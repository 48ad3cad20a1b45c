import type { Judgement } from '../domain/judgement.ts';
import { redact } from '../domain/redact.ts';
import { clip, errorMessage, oneLine } from '../domain/text.ts';
import type { Consultation } from './index.ts';
import { promptFor, type Question } from './prompt.ts';
import { readVerdict } from './verdict.ts';

export type JudgeConsultation = Omit<Consultation, 'provider' | 'outcome'> & { provider: 'host'; outcome: string };

/** As `consult`, but answered by the user's own CLI on a host. A subscription has no price for a call. */
export async function consultJudge(
  question: Question,
  ask: (evidence: string) => Promise<Judgement | undefined> | undefined,
): Promise<JudgeConsultation> {
  try {
    const judgement = await ask(promptFor(question).user);
    if (!judgement) throw new Error('the relay has no judge');
    const { text, ...call } = judgement;
    return { provider: 'host', ...call, outcome: 'ok', ...readVerdict(text, question.draft) };
  } catch (error) {
    const detail = clip(oneLine(redact(errorMessage(error))), 300);
    return { provider: 'host', model: 'unknown', inputTokens: 0, outputTokens: 0, outcome: 'judge_failed', detail };
  }
}
