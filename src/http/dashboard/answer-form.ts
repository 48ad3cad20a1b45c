import type { Answer } from '../../domain/pending.ts';

/** The names of one question's fields. Each box of a multiple choice adds its own id to `choice`. */
export function answerFields(question: string): { choice: string; text: string } {
  return { choice: `choice.${question}`, text: `text.${question}` };
}

/** The answers to a form of several questions, or undefined if it had none. */
export function answersIn(fields: Record<string, string>): Answer['answers'] {
  const answers = new Map<string, { question: string; choices: string[]; text?: string }>();
  for (const [name, value] of Object.entries(fields)) {
    const [kind, question] = name.split('.');
    if (question === undefined) continue;
    const answer = answers.get(question) ?? { question, choices: [] };
    if (kind === 'text') answer.text = value;
    else answer.choices.push(value);
    answers.set(question, answer);
  }
  return answers.size > 0 ? [...answers.values()] : undefined;
}
