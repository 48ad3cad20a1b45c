import { type Decision, decisionFor, describeDecision, fitToShow } from '../domain/dialog.ts';
import { MINUTE } from '../domain/duration.ts';
import type { ActionRecord } from '../domain/history.ts';
import type { AgentEvent } from '../domain/observation.ts';
import type { Answer, Pending } from '../domain/pending.ts';
import type { HookPush } from '../domain/push.ts';
import { clip } from '../domain/text.ts';
import { actionById, addAction, settleAction } from './jobs/queue.ts';
import type { Agent, DialogHook } from './state.ts';
import type { Transaction } from './transaction.ts';

/** Longer than an answer can be on its way. */
const ANSWER_LOST_AFTER = 2 * MINUTE;
const RECORDED_CHARS = 2000;
const KEPT_CLOSED = 5;
/** No hook says that a dialog was answered, but its thread can do none of these while it is open. */
const MOVES_ON: AgentEvent['kind'][] = ['result', 'turn_end', 'interrupted', 'api_error'];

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
  const { pending: current, dialogHook } = agent;
  // A poll that began before an answer still lists its dialog.
  if (agent.closedDialogs?.includes(pending.id)) return;
  const isRival = current && current.id !== pending.id && (hook === undefined) !== (dialogHook === undefined);
  if (isRival && rank(pending, hook) < rank(current, dialogHook)) return;
  Object.assign(agent, { pending: fitToShow(pending), dialogHook: hook });
}

function drop(agent: Agent): void {
  Object.assign(agent, { pending: undefined, dialogHook: undefined });
}

function close(agent: Agent, id: string): void {
  agent.closedDialogs = [...(agent.closedDialogs ?? []).filter((other) => other !== id), id].slice(-KEPT_CLOSED);
  if (agent.pending?.id === id) drop(agent);
}

/** Takes in what the relay says is open. */
export function followRelayDialog(agent: Agent, pending: Pending | null | undefined): void {
  if (pending) open(agent, pending, undefined);
  else if (pending === null && !agent.dialogHook) drop(agent);
}

function movesOn({ dialogHook }: Agent, { events = [] }: HookPush): boolean {
  if (!dialogHook) return false;
  return events.some((event) => {
    if (event.kind === 'session_start' || event.kind === 'session_end') return true;
    if (event.kind === 'prompt') return event.text !== '' && !event.by && !event.subagent && !dialogHook.subagent;
    return event.subagent === dialogHook.subagent && MOVES_ON.includes(event.kind);
  });
}

/** Most hooks do not, and need not have the agent saved. */
export function bearsOnDialog(agent: Agent, push: HookPush): boolean {
  return Boolean(push.dialog ?? push.closes ?? push.abandons) || movesOn(agent, push);
}

export function followHookDialog(agent: Agent, push: HookPush, heldBy: DialogHook['heldBy']): void {
  if (movesOn(agent, push)) drop(agent);
  if (push.closes) close(agent, push.closes);
  if (agent.pending && agent.pending.id === push.abandons && agent.dialogHook?.heldBy === heldBy) {
    agent.pending = { ...agent.pending, answerable: false };
  }
  if (push.dialog) open(agent, push.dialog, { heldBy, subagent: push.events?.find((each) => each.subagent)?.subagent });
}

/** Each tick: drops a dialog that has ended unannounced, and gives up on an answer that a crash cut short. */
export function reviewDialog(tx: Transaction, agent: Agent): void {
  const { pending, dialogHook, assessment } = agent;
  const waits = assessment.analysis.status === 'blocked' || assessment.hazard === 'dialog';
  if (agent.process !== 'running' || (dialogHook && !pending?.answerable && !waits)) drop(agent);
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
  settleAction(tx, actionById(agent, actionId), recorded, detail);
  if (outcome === 'sent' || outcome === 'gone') close(agent, id);
  if (outcome === 'unreachable' && agent.pending?.id === id) agent.pending = { ...agent.pending, answerable: false };
}
