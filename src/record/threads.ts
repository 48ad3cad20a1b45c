import type { AgentEvent, Step } from '../domain/observation.ts';
import { redact } from '../domain/redact.ts';
import { clip, oneLine } from '../domain/text.ts';
import { keep, keepEnd, LINE_CHARS, remember } from '../reading/keep.ts';
import { noteActivity, noteProgress, noteResponse } from './progress.ts';
import { type AgentRecord, newThread, type Thread } from './record.ts';
import { recordStep } from './steps/record.ts';
import { noteAction } from './turn.ts';

const MAX_SUBAGENTS = 4;
const MAX_OPEN_CALLS = 8;
const OPEN_CALL_CHARS = 300;
/** Of a longer part of a step, the start and the end are read. */
const STEP_CHARS = 8000;

/** Follows one event in a thread, and returns the steps that it completes. An `echo` completes none. */
export function followThread(thread: Thread, event: AgentEvent, at: number, echo: boolean): Step[] {
  const { said } = thread;
  const { kind } = event;
  if (!echo) thread.lastEventAt = Math.max(thread.lastEventAt, at);
  if (kind === 'result') {
    const short = clip(event.step.action ?? '', OPEN_CALL_CHARS);
    const call =
      thread.calls.find(({ id }) => id && id === event.id) ?? thread.calls.find((each) => each.action === short);
    thread.calls = thread.calls.filter((each) => each !== call);
  }
  const ends = kind === 'turn_end' || kind === 'interrupted' || kind === 'api_error';
  if (ends || kind === 'result') thread.said = undefined;
  if (echo) return [];
  if (ends) thread.calls = [];
  if (kind === 'turn_end') return (event.text ?? said) ? [{ say: event.text ?? said }] : [];
  if (kind === 'result') return [{ ...event.step, say: event.step.say ?? said }];
  if (kind === 'call') {
    const { id, action, tool, quick } = event;
    remember(thread.calls, { id, action: clip(action, OPEN_CALL_CHARS), at, tool, quick }, MAX_OPEN_CALLS);
  }
  if (kind !== 'say') return [];
  thread.said = bounded(event.text);
  return said ? [{ say: said }] : [];
}

/** Codex fires no hook for a patch that does not apply. Patches run alone, so the next call shows that it failed. */
export function takeFailedPatches(thread: Thread): Step[] {
  const patches = thread.calls.filter(({ action }) => action.startsWith('apply_patch '));
  thread.calls = thread.calls.filter((call) => !patches.includes(call));
  return patches.map(({ action }) => ({
    action,
    output: 'Error: the patch was not applied',
    failed: true,
    kind: 'edit',
  }));
}

/** One of the agent's own steps. */
export function takeStep(record: AgentRecord, given: Step, at: number): void {
  const step = { ...given, say: bounded(given.say), action: bounded(given.action), output: bounded(given.output) };
  // Writing a to-do list is no start on what it lists.
  if (step.action && step.kind !== 'plan') noteAction(record, at);
  else noteResponse(record);
  if (recordStep(record.main.steps, step, at).progress) noteProgress(record, at);
  record.lastStepAt = at;
  if (step.action) record.notes.lastActivity = keep(oneLine(step.action.slice(0, 2 * LINE_CHARS)), LINE_CHARS);
  if (step.say) record.notes.lastWords = keepEnd(step.say);
}

/** A subagent's steps are judged apart from its parent's, but its progress is theirs. */
export function takeSubagentEvent(record: AgentRecord, id: string, event: AgentEvent, at: number, echo: boolean): void {
  const known = record.subagents.find((subagent) => subagent.id === id);
  const over = event.kind === 'turn_end' || event.kind === 'interrupted' || event.kind === 'api_error';
  if (echo && !over) {
    if (known) followThread(known, event, at, echo);
    return;
  }
  noteActivity(record, at);
  record.subagents = record.subagents.filter((subagent) => subagent !== known);
  if (over) return;
  const subagent = known ?? { id, ...newThread(at) };
  remember(record.subagents, subagent, MAX_SUBAGENTS);
  for (const step of followThread(subagent, event, at, echo)) {
    if (recordStep(subagent.steps, step, at).progress) noteProgress(record, at);
  }
}

/** The subagents that the agent is waiting for: those heard from since it last did anything itself. */
export function awaitedSubagents({ subagents, main }: Readonly<AgentRecord>): Thread[] {
  return subagents.filter(({ lastEventAt }) => lastEventAt >= main.lastEventAt);
}

function bounded(text: string | undefined): string | undefined {
  if (!text) return text;
  return redact(text.length > STEP_CHARS ? `${text.slice(0, STEP_CHARS / 2)}\n${text.slice(-STEP_CHARS / 2)}` : text);
}
