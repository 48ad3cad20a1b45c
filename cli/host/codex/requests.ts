import * as z from 'zod';
import { type Decision, type Dialog, wordsOf } from '../../../src/domain/dialog.ts';
import { maybe } from '../../../src/domain/json.ts';

/** What the daemon asks of a person, and how each decision is put to it. */
export interface Request {
  threadId: string;
  dialog: Dialog;
  /** Undefined where the request has no such answer, and the turn must be cut off instead. */
  replyTo(decision: Decision): object | undefined;
}

const option = z.object({ label: z.string(), description: maybe(z.string()) });
const paramsSchema = z.looseObject({
  threadId: z.string(),
  itemId: maybe(z.string()),
  reason: maybe(z.string()),
  command: maybe(z.string()),
  cwd: maybe(z.string()),
  questions: maybe(
    z.array(
      z.object({ id: z.string(), question: z.string(), isSecret: maybe(z.boolean()), options: maybe(z.array(option)) }),
    ),
  ),
});
type Params = z.infer<typeof paramsSchema>;

export const fileChangeSchema = z.object({
  threadId: z.string(),
  id: z.string(),
  type: z.literal('fileChange'),
  changes: z.array(z.object({ path: z.string(), kind: z.looseObject({ type: z.string() }), diff: z.string() })),
});
export type FileChange = z.infer<typeof fileChangeSchema>;

/** A request to change files does not say how. `changes` are those that the daemon has announced. */
export function readRequest(method: string, given: unknown, changes: FileChange[]): Request | undefined {
  const params = paramsSchema.safeParse(given).data;
  if (!params) return undefined;
  if (method === 'item/tool/requestUserInput') return question(params);
  if (method === 'item/commandExecution/requestApproval') {
    const { command, cwd, networkApprovalContext, additionalPermissions } = params;
    const asked = [networkApprovalContext, additionalPermissions].flatMap((each) =>
      each ? `With: ${JSON.stringify(each)}` : [],
    );
    return approval(params, [command, cwd && `In: ${cwd}`, ...asked], !command && asked.length === 0);
  }
  if (method !== 'item/fileChange/requestApproval') return undefined;
  // The model's provider makes the id, and some give every call the same one.
  const files = changes.findLast(({ threadId, id }) => threadId === params.threadId && id === params.itemId)?.changes;
  const lines = files?.map(
    ({ path, kind, diff }) => `${kind.type} ${path}${kind.move_path ? ` to ${String(kind.move_path)}` : ''}\n${diff}`,
  );
  // Allowing one with a `grantRoot` would allow later writes too.
  return approval(params, lines ?? ['Change files'], !lines || Boolean(params.grantRoot));
}

function approval({ threadId, reason }: Params, lines: (string | undefined)[], cut: boolean): Request {
  const text = [...lines, reason && `Reason: ${reason}`].filter(Boolean).join('\n');
  return {
    threadId,
    dialog: { kind: 'permission', text, cut },
    // A bare refusal ends the turn, as at the terminal. After one with a reason, the agent goes on and acts on it.
    replyTo: (decision) => ({ decision: decision.kind !== 'deny' ? 'accept' : decision.reason ? 'decline' : 'cancel' }),
  };
}

function question({ threadId, questions = [] }: Params): Request {
  const shown = questions.map((each) => ({ text: each.question, options: each.options ?? [], multiple: false }));
  const answers = (wordsFor: (index: number) => string[]): object => ({
    answers: Object.fromEntries(questions.map(({ id }, index) => [id, { answers: wordsFor(index) }])),
  });
  return {
    threadId,
    // The answer to a secret question must not pass through the tracker, which records answers.
    dialog: { kind: 'question', text: '', questions: shown, cut: questions.some(({ isSecret }) => isSecret) },
    replyTo(decision: Decision): object | undefined {
      if (decision.kind !== 'choose')
        return decision.kind === 'deny' && decision.reason ? answers(() => []) : undefined;
      return answers((index) => wordsOf(decision.picks[index] ?? { options: [] }, shown[index]?.options ?? []));
    },
  };
}
