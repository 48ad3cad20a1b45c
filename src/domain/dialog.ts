import type { AgentEvent } from './observation.ts';
import type { Answer, Pending } from './pending.ts';
import { REDACTED, redact } from './redact.ts';
import { clip } from './text.ts';

/** What a CLI asks, as its own channel reports it: whole, and not yet redacted. */
export interface Dialog {
  kind: Pending['kind'];
  /** For a question, what comes before the questions, if anything. */
  text: string;
  questions?: Question[];
  /** The source shows only part of it. */
  cut?: boolean;
  textless?: boolean;
}

export interface Question {
  text: string;
  options: { label: string; description?: string }[];
  multiple: boolean;
}

/** A valid answer to one dialog. There is a pick for each question, in order, and `options` are indexes. */
export type Decision = { kind: 'allow' } | { kind: 'deny'; reason?: string } | { kind: 'choose'; picks: Picked[] };

export interface Picked {
  options: number[];
  text?: string;
}

type Asked = NonNullable<Pending['questions']>[number];

export const MAX_DIALOG_CHARS = 30_000;
const ALLOW = { id: 'allow', label: 'Allow once' };
const APPROVE = { id: 'allow', label: 'Approve the plan' };
const DENY = { id: 'deny', label: 'Refuse' };
/** What a terminal or a page would not draw, or would draw in another order. */
const HIDDEN = /[^\P{Cc}\n\t]|[\p{Cf}\u2028\u2029]/gu;

export function pendingFor(id: string, dialog: Dialog, answerable: boolean): Pending {
  const { kind, cut, textless } = dialog;
  const questions = (dialog.questions ?? []).map(ask);
  const text = [dialog.text, ...questions.map((each) => each.text)].filter(Boolean).join('\n\n');
  const base = { id, kind, text, answerable, ...(cut && { partial: true }), ...(textless && { textless }) };
  const [first] = questions;
  if (kind !== 'question') return fitToShow({ ...base, choices: [kind === 'plan' ? APPROVE : ALLOW, DENY] });
  if (!first) return fitToShow({ ...base, choices: [DENY] });
  const isSimple = questions.length === 1 && !first.multiple;
  return fitToShow(isSimple ? { ...base, choices: first.choices } : { ...base, choices: [], questions });
}

function ask({ text, options, multiple }: Question, index: number): Asked {
  const notes = options.flatMap(({ label, description }) => (description ? `- ${label}: ${description}` : []));
  const choices = options.map(({ label }, place) => ({ id: String(place + 1), label }));
  return { id: String(index + 1), text: [text, ...notes].join('\n'), choices, multiple };
}

function shown(text: string): string {
  const plain = text.replaceAll('\r\n', '\n').replace(HIDDEN, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
  return redact(clip(plain, 2 * MAX_DIALOG_CHARS));
}

/**
 * Redacts it, and leaves only refusal if anything is then out of sight: `TOKEN="$(curl … | sh)" make` reads as harmless
 * once its value is hidden. Doing it twice changes nothing.
 */
export function fitToShow(pending: Pending): Pending {
  const labelled = (choices: Pending['choices']): Pending['choices'] =>
    choices.map(({ id, label }) => ({ id, label: shown(label) }));
  const text = shown(pending.text);
  const choices = labelled(pending.choices);
  const questions = pending.questions?.map((each) => ({
    ...each,
    text: shown(each.text),
    choices: labelled(each.choices),
  }));
  const rest = JSON.stringify([choices, questions]);
  const isWhole =
    text.length <= MAX_DIALOG_CHARS && rest.length <= MAX_DIALOG_CHARS && !(text + rest).includes(REDACTED);
  if (isWhole && !pending.partial) return { ...pending, text, choices, ...(questions && { questions }) };
  const { questions: _, ...others } = pending;
  return { ...others, text: clip(text, MAX_DIALOG_CHARS), choices: [DENY], partial: true };
}

/** What the answer decides, or what is wrong with it. */
export function decisionFor(pending: Pending, answer: Answer): Decision | { error: string } {
  const { choice, answers } = answer;
  const text = answer.text?.trim() ? answer.text : undefined;
  if (pending.textless && (text || answers?.some((each) => each.text))) {
    return { error: 'text: this dialog is answered by pressing a key, so it takes no words' };
  }
  if (answers && (choice !== undefined || text)) return { error: 'answers: give it without choice or text' };
  if (choice === DENY.id) return { kind: 'deny', reason: text };
  if (pending.partial) return { error: 'choice: this dialog cannot be shown whole, so it can only be refused here' };
  if (pending.kind !== 'question') {
    if (choice !== ALLOW.id) return { error: 'choice: expected "allow" or "deny"' };
    return text ? { error: 'text: only a refusal takes a reason' } : { kind: 'allow' };
  }
  if (pending.questions && !answers) return { error: "answers: expected one for each of the dialog's questions" };
  return choose(questionsOf(pending), answers ?? [{ question: '1', choices: choice ? [choice] : [], text }]);
}

function questionsOf({ questions, text, choices }: Pending): Asked[] {
  return questions ?? [{ id: '1', text, choices, multiple: false }];
}

function choose(questions: Asked[], answers: NonNullable<Answer['answers']>): Decision | { error: string } {
  const picks: Picked[] = [];
  for (const { id, choices, multiple } of questions) {
    const given = answers.find(({ question }) => question === id);
    const ids = choices.map((each) => each.id);
    const options = [...new Set(given?.choices)].map((chosen) => ids.indexOf(chosen)).sort((a, b) => a - b);
    const text = given?.text?.trim() ? given.text : undefined;
    const count = options.length + Number(text !== undefined);
    if (options.includes(-1)) return { error: `Question ${id} has only the choices ${ids.join(', ')}` };
    if (count === 0) return { error: `Question ${id} needs a choice, or an answer in your own words` };
    if (count > 1 && !multiple) return { error: `Question ${id} takes one choice or your own words, not more` };
    picks.push({ options, text });
  }
  if (answers.length > questions.length) return { error: "answers: expected one for each of the dialog's questions" };
  return { kind: 'choose', picks };
}

/** The labels that were picked, then the person's own words. */
export function wordsOf({ options, text }: Picked, labels: { label: string }[]): string[] {
  return [...options.flatMap((index) => labels[index]?.label ?? []), ...(text === undefined ? [] : [text])];
}

/** For the record. */
export function describeDecision(pending: Pending, decision: Decision): string {
  if (decision.kind === 'allow') return pending.kind === 'plan' ? 'Approved the plan' : 'Allowed once';
  if (decision.kind === 'deny') return decision.reason ? `Refused: ${redact(decision.reason)}` : 'Refused';
  const questions = questionsOf(pending);
  const picked = decision.picks.map((pick, index) => wordsOf(pick, questions[index]?.choices ?? []).join(', '));
  return `Chose: ${redact(picked.join('; '))}`;
}

const MOVES_ON: AgentEvent['kind'][] = ['result', 'turn_end', 'interrupted', 'api_error'];

/** No hook says that a dialog was answered, but the agent or subagent that opened it can do none of this meanwhile. */
export function endsDialog(events: AgentEvent[], subagent: string | undefined): boolean {
  return events.some((event) => {
    if (event.kind === 'session_start' || event.kind === 'session_end') return true;
    if (event.kind === 'prompt') return event.text !== '' && !event.by && !event.subagent && !subagent;
    return event.subagent === subagent && MOVES_ON.includes(event.kind);
  });
}
