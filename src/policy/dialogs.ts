import { type Decision, decisionFor, describeDecision, endsDialog, fitToShow } from '../domain/dialog.ts';
import { MINUTE } from '../domain/duration.ts';
import type { ActionRecord } from '../domain/history.ts';
import type { Answer, Pending } from '../domain/pending.ts';
import type { HookPush } from '../domain/push.ts';
import { clip } from '../domain/text.ts';
import { actionById, addAction, settleAction } from './jobs/queue.ts';
import type { Agent, DialogHook, OpenDialog } from './state.ts';
import type { Transaction } from './transaction.ts';

/** Longer than an answer can be on its way. */
const ANSWER_LOST_AFTER = 2 * MINUTE;
const RECORDED_CHARS = 2000;
const MAX_DIALOGS = 8;

export type AnswerCommand = { type: 'answer' } & Answer;

export interface AnswerUnderWay {
  action: ActionRecord;
  decision: Decision;
  /** Who holds the way to the dialog. */
  holder: DialogHook['heldBy'];
}

/** `gone`: that dialog is not open. `unreachable`: it is, but no answer can get to it. */
export interface AnswerResult {
  outcome: 'sent' | 'gone' | 'unreachable' | 'skipped' | 'failed';
  detail: string;
}

/** Sources may report one dialog twice. One that can be answered wins, and then a hook, which has it whole. */
function rank({ answerable }: Pending, hook: DialogHook | undefined): number {
  return 2 * Number(answerable) + Number(hook !== undefined);
}

function open(agent: Agent, pending: Pending, hook: DialogHook | undefined): void {
  // A poll that began before an answer still lists its dialog.
  if (agent.closedDialogs?.includes(pending.id)) return;
  const others = dialogsOf(agent).filter((each) => each.pending.id !== pending.id);
  const [current] = others;
  const isRival = current && (hook === undefined) !== (current.hook === undefined);
  if (isRival && rank(pending, hook) < rank(current.pending, current.hook)) return;
  // Parallel calls open their dialogs together. The terminal takes them in order, so the last is the surest to be open.
  const held = others.filter((each) => each.hook && each.pending.answerable);
  keep(agent, [{ pending: fitToShow(pending), hook }, ...held].slice(0, MAX_DIALOGS));
}

/** The one that is shown, then those that follow it once it has ended. */
export function dialogsOf({ pending, dialogHook, laterDialogs = [] }: Agent): OpenDialog[] {
  return pending ? [{ pending, hook: dialogHook }, ...laterDialogs] : [];
}

function keep(agent: Agent, [first, ...later]: OpenDialog[]): void {
  Object.assign(agent, { pending: first?.pending, dialogHook: first?.hook, laterDialogs: later[0] && later });
}

function drop(agent: Agent, which: (dialog: OpenDialog) => boolean): void {
  if (agent.pending)
    keep(
      agent,
      dialogsOf(agent).filter((dialog) => !which(dialog)),
    );
}

function close(agent: Agent, id: string): void {
  agent.closedDialogs = [...(agent.closedDialogs ?? []).filter((other) => other !== id), id].slice(-MAX_DIALOGS);
  drop(agent, ({ pending }) => pending.id === id);
}

function leaveToTerminal(agent: Agent, which: (dialog: OpenDialog) => boolean): void {
  const left = (dialog: OpenDialog): OpenDialog => ({ ...dialog, pending: { ...dialog.pending, answerable: false } });
  keep(
    agent,
    dialogsOf(agent).map((dialog) => (which(dialog) ? left(dialog) : dialog)),
  );
}

/** Takes in what the relay says is open. */
export function followRelayDialog(agent: Agent, pending: Pending | null | undefined): void {
  if (pending) open(agent, pending, undefined);
  else if (pending === null) drop(agent, ({ hook }) => !hook);
}

function isEndedBy({ events = [] }: HookPush): (dialog: OpenDialog) => boolean {
  return ({ hook }) => hook !== undefined && endsDialog(events, hook.subagent);
}

/** Most hooks do not, and need not have the agent saved. */
export function bearsOnDialog(agent: Agent, push: HookPush): boolean {
  return Boolean(push.dialog ?? push.closes ?? push.abandons) || dialogsOf(agent).some(isEndedBy(push));
}

export function followHookDialog(agent: Agent, push: HookPush, heldBy: DialogHook['heldBy']): void {
  drop(agent, isEndedBy(push));
  if (push.closes) close(agent, push.closes);
  leaveToTerminal(agent, ({ pending, hook }) => pending.id === push.abandons && hook?.heldBy === heldBy);
  if (push.dialog) open(agent, push.dialog, { heldBy, subagent: push.events?.find((each) => each.subagent)?.subagent });
}

/** Each tick: drops a dialog that has ended unannounced, and gives up on an answer that a crash cut short. */
export function reviewDialog(tx: Transaction, agent: Agent): void {
  const { assessment } = agent;
  const waits = assessment.analysis.status === 'blocked' || assessment.hazard === 'dialog';
  drop(
    agent,
    ({ pending, hook }) => agent.process !== 'running' || (hook !== undefined && !pending.answerable && !waits),
  );
  for (const action of answersUnderWay(agent)) {
    if (tx.now - action.at < ANSWER_LOST_AFTER) continue;
    settleAction(tx, action, 'failed', 'the tracker stopped before it learnt whether the answer arrived');
  }
}

function answersUnderWay({ actions }: Agent): ActionRecord[] {
  return actions.filter(({ type, outcome }) => type === 'answer' && outcome === 'queued');
}

/** Records a person's answer before it is sent. It is never tried twice. */
export function beginAnswer(
  tx: Transaction,
  agent: Agent,
  answer: Answer,
  by: string,
): AnswerUnderWay | { refused: string } | { invalid: string } {
  const { pending, name } = agent;
  if (pending?.id !== answer.pending) {
    const now = pending ? `${name} now waits at another one.` : 'It was answered, or has ended.';
    return { refused: `That dialog is no longer open. ${now}` };
  }
  if (!pending.answerable) return { refused: `That dialog can be answered only at the terminal of ${name}.` };
  const [other] = answersUnderWay(agent);
  if (other) return { refused: `An answer from ${other.by} is already on its way.` };
  const decision = decisionFor(pending, answer);
  if ('error' in decision) return { invalid: decision.error };
  const action = addAction(tx, agent, { type: 'answer', reason: clip(pending.text, RECORDED_CHARS), by }, 'queued');
  action.text = describeDecision(pending, decision);
  return { action, decision, holder: agent.dialogHook?.heldBy ?? 'host' };
}

export function finishAnswer(
  tx: Transaction,
  agent: Agent,
  { pending: id }: Answer,
  actionId: string,
  { outcome, detail }: AnswerResult,
): void {
  const recorded = outcome === 'sent' || outcome === 'failed' ? outcome : 'skipped';
  // A host that has restarted knows of a hook only once it has asked again. One that saw the dialog end will say so.
  const mayReturn = outcome === 'gone' && dialogsOf(agent).some(({ pending, hook }) => hook && pending.id === id);
  const why = mayReturn ? `${detail}, or its host has just restarted` : detail;
  settleAction(tx, actionById(agent, actionId), recorded, why);
  if (outcome === 'sent' || (outcome === 'gone' && !mayReturn)) close(agent, id);
  if (outcome === 'unreachable' || mayReturn) leaveToTerminal(agent, ({ pending }) => pending.id === id);
}
