import { type Decision, type Dialog, type Question, wordsOf } from '../../domain/dialog.ts';
import { permissionIn } from '../../reading/dialogs.ts';
import { type Fields, fieldsOf, itemsOf, textOf } from '../../reading/events/json.ts';
import type { DialogProfile } from '../dialogs.ts';

function questionsIn({ questions }: Fields): Question[] {
  return itemsOf(questions).map(({ question, options, multiple }) => ({
    text: textOf(question),
    options: itemsOf(options).map(({ label, description }) => ({
      label: textOf(label),
      description: textOf(description),
    })),
    multiple: multiple === true,
  }));
}

function inHook(payload: Fields): Dialog | undefined {
  const { hook_event_name: event, permission, patterns, metadata, input } = payload;
  if (event === 'question.asked') return { kind: 'question', text: '', questions: questionsIn(payload) };
  if (event !== 'permission.asked') return undefined;
  // The request leaves out some of its call's arguments, such as the folder that a command runs in.
  const details = { ...fieldsOf(input), ...fieldsOf(metadata) };
  const isPlain = Array.isArray(patterns) && patterns.join() === details.command;
  return permissionIn({ tool_name: permission, tool_input: isPlain ? details : { ...details, patterns } });
}

/** The plugin turns this into opencode's own words, so that nothing sent to it can say "always". */
function decide(payload: Fields, decision: Decision): object {
  if (decision.kind !== 'choose') return decision;
  const questions = questionsIn(payload);
  return { kind: 'choose', answers: decision.picks.map((pick, at) => wordsOf(pick, questions[at]?.options ?? [])) };
}

export const dialogs: DialogProfile = {
  inHook,
  held: {
    mayWait: () => true,
    reply: (payload, decision) => ({ hookSpecificOutput: { decision: decide(payload, decision) } }),
  },
};
