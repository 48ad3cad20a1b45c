import { hash, oneLine } from '../../domain/text.ts';
import type { Entry } from '../../reading/terminal/entries.ts';
import type { AgentMemory } from '../memory.ts';
import { THRASH } from '../session/context.ts';
import type { ScreenContext } from './cli-screen.ts';
import { noteAction, noteStep } from './conversation.ts';
import { contentKey, keep, LINE_CHARS, learn } from './keep.ts';

/** An edit drawn as a count of lines, without the lines. */
const COUNTED_EDIT = /→ Accepted \(\+\d/;

export function takeCall(memory: AgentMemory, call: Entry, say: string | undefined, context: ScreenContext): void {
  const { output } = memory;
  noteAction(memory, context.now);
  if (++output.stepsSinceCompaction > THRASH.steps) output.compactions = [];
  for (const line of [call.text.replace(/^Ran /, ''), ...call.output.split('\n').slice(-10)])
    learn(memory, contentKey(line));
  if (context.stepsReported) return;
  if (call.output) {
    output.hidden = undefined;
    noteStep(memory, { say, action: call.text, output: call.output, failed: call.failed }, context.now);
  } else {
    takeHiddenCall(memory, call, say, context);
  }
}

/** With no output to go by, two calls are told apart by the words that lead to them. */
function takeHiddenCall(memory: AgentMemory, call: Entry, say: string | undefined, context: ScreenContext): void {
  const before = memory.output.hidden;
  const action = keep(call.text.replace(/^Thought for [\dhms ]+, /, ''), LINE_CHARS);
  const words = say && keep(oneLine(say), LINE_CHARS);
  const key = contentKey(`${words} ${action}`);
  const keys = before?.keys ?? [];
  const repeats = words && keys.includes(key) ? (before?.repeats ?? 0) + 1 : 0;
  memory.output.hidden = { action, say: words, failed: call.failed, keys: [...keys, key].slice(-10), repeats };

  // Failures with other work between them may each be a different error.
  const failedAgain = call.failed && before?.failed && before.action === action;
  const unnamed = call.kind === 'summary' || COUNTED_EDIT.test(action);
  if (unnamed && !words && !failedAgain && before?.action === action) return;
  const told = unnamed && words && !call.failed ? `${action}: ${words}` : action;
  noteStep(memory, { say, action: told, failed: failedAgain || undefined }, context.now);
}

/** A row that folds many calls names only the last. Seen to fail again and again, that is one call being retried. */
export function takeFoldedCalls(memory: AgentMemory, call: Entry, context: ScreenContext): void {
  if (!call.failed || context.stepsReported) return;
  const [key, count, before] = [hash(call.text), call.folded ?? 0, memory.output.folded];
  memory.output.folded = { key, count };
  const calls = before?.key === key ? Math.min(2, count - before.count) : 1;
  for (let i = 0; i < calls; i++) takeHiddenCall(memory, call, undefined, context);
}

export function takeCompaction({ output }: AgentMemory, now: number): void {
  const recent = output.compactions.filter((at) => now - at <= THRASH.periodMs);
  output.compactions = [...recent, now].slice(-THRASH.compactions);
  output.stepsSinceCompaction = 0;
}
