import { type Decision, type Dialog, type Question, wordsOf } from '../../domain/dialog.ts';
import { permissionIn } from '../../reading/dialogs.ts';
import { type Fields, fieldsOf, itemsOf, stringOf, textOf } from '../../reading/events/json.ts';
import type { DialogProfile } from '../dialogs.ts';

const EVENT = 'PermissionRequest';

function questionsIn({ questions }: Fields): Question[] {
  return itemsOf(questions).map(({ question, options, multiSelect }) => ({
    text: textOf(question),
    options: itemsOf(options).map(({ label, description, preview }) => ({
      label: textOf(label),
      description: [description, preview].map(textOf).filter(Boolean).join('\n'),
    })),
    multiple: multiSelect === true,
  }));
}

function inHook(payload: Fields): Dialog | undefined {
  if (payload.hook_event_name !== EVENT) return undefined;
  const input = fieldsOf(payload.tool_input);
  if (payload.tool_name === 'AskUserQuestion') return { kind: 'question', text: '', questions: questionsIn(input) };
  if (payload.tool_name !== 'ExitPlanMode') return permissionIn(payload);
  const { plan, planFilePath: _, ...rest } = input;
  const extras = Object.entries(rest).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  const text = stringOf(plan);
  return { kind: 'plan', text: [text ?? 'Its plan shows only at the terminal.', ...extras].join('\n\n'), cut: !text };
}

/** `updatedPermissions` is never sent: it is how "always" and a change of mode are said. */
function decide({ tool_name, tool_input }: Fields, decision: Decision): object {
  if (decision.kind === 'deny') {
    // Without a reason there is nothing for the agent to go on with, so it stops, as it does at Escape.
    const message = decision.reason ?? 'The user refused this.';
    return { behavior: 'deny', message, ...(decision.reason === undefined && { interrupt: true }) };
  }
  // A plan ignores a bare allow.
  if (decision.kind === 'allow')
    return { behavior: 'allow', ...(tool_name === 'ExitPlanMode' && { updatedInput: tool_input }) };
  const input = fieldsOf(tool_input);
  const answers = questionsIn(input).map(({ text, options }, index) => {
    const picked = decision.picks[index];
    return [text, picked && wordsOf(picked, options).join(', ')];
  });
  return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}

export const dialogs: DialogProfile = {
  inHook,
  held: {
    // A background subagent's dialog is not drawn until its hook has ended.
    mayWait: ({ agent_id }) => !agent_id,
    reply: (payload, decision) => ({
      hookSpecificOutput: { hookEventName: EVENT, decision: decide(payload, decision) },
    }),
    commands: {
      dialogEvent: EVENT,
      rewake: { asyncRewake: true, rewakeMessage: 'A reminder:', rewakeSummary: 'Reminder from Progress Tracker' },
      // In `claude -p` the entry point is `sdk-cli`, and a waiting hook would keep it from exiting.
      statusFile: `"$([ "$CLAUDE_CODE_ENTRYPOINT" = cli ] && echo "\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/sessions/$CLAUDE_PID.json")"`,
    },
  },
  keys: {
    top: (above) => {
      const last = above.findLastIndex((row) => /^[^\s╌]/.test(row));
      return /^─{8}/.test(above[last] ?? '') ? last + 1 : -1;
    },
    permission: /^ Do you want to .*\?$/,
    plan: /Would you like to proceed\?$/,
    question: /^ {2}Ask · /,
    allow: /^Yes(?:, (?:and )?manually approve edits)?$/,
    notAnswer: /^(?:Type something|Chat about this)/,
    cut: /^\s*(?:[↑↓]|… ?\+?) ?\d+ (?:more )?lines?\b/,
  },
};
