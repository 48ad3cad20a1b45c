import { hash } from '../../domain/text.ts';
import { isMinimalReply } from './detectors/minimal-replies.ts';
import { isChange, isEditTool, targetsOf, waitOf } from './intent.ts';
import { maskVolatile } from './mask.ts';
import { phrasesOf } from './phrases.ts';
import type { Recall } from './recall.ts';
import type { StepWindow, Trace } from './window.ts';

/** Rounded up, so that 0 means nothing new at all. */
function percent(part: number, whole: number): number {
  return whole === 0 ? 0 : Math.ceil((100 * part) / whole);
}

export function traceTalk(say: string, at: number, recall: Recall): Trace {
  const masked = maskVolatile(say);
  const triples = phrasesOf(masked);
  const newAct = percent(recall.learn('talk', triples), triples.length);
  const trace: Trace = { at, act: 0, out: hash(masked), newAct, newOut: 0, said: say.length };
  if (isMinimalReply(say)) trace.minimal = true;
  return trace;
}

export function traceWork(window: StepWindow, action: string, output: string, at: number, recall: Recall): Trace {
  // A screen shows an edit's content as its output. It is the agent's own writing, and teaches it nothing.
  const edit = isEditTool(action);
  // Where it shows only the file's name, two edits cannot be told apart, so each is taken to be new.
  const content = output || (action.split(' ', 3).length < 3 ? `edit number ${window.total}` : '');
  const done = edit ? `${action}\n${content}` : action;
  const trace: Trace = { at, act: action ? hash(done) : 0, newAct: 0, newOut: 0 };
  if (!window.traces.some(({ act }) => act === trace.act)) {
    const doing = phrasesOf(done);
    // An action that differs only in punctuation still differs.
    trace.newAct = Math.max(1, percent(recall.learn('action', doing), doing.length));
  }
  const masked = maskVolatile(output);
  if (output) trace.out = hash(masked);
  if (output && !edit) {
    const triples = phrasesOf(masked);
    // A terminal echoes the command, and a file shows what was just written to it. Neither is news.
    const unseen = recall.learn('output', triples, 'action');
    if (!window.traces.some(({ out }) => out === trace.out)) trace.newOut = percent(unseen, triples.length);
  }
  const targets = targetsOf(action).map(hash);
  if (recall.learn('target', targets) > 0) trace.newTarget = true;
  if (isChange(action)) trace.changes = targets[0] ?? 0;
  const wait = trace.changes === undefined ? waitOf(action, output) : undefined;
  if (wait?.ms) trace.sleepMs = wait.ms;
  if (wait?.honest) trace.waits = true;
  return trace;
}
