import { isMinimalReply } from '../../conditions/repetition/minimal-replies.ts';
import { maskVolatile } from '../../domain/mask.ts';
import type { Step } from '../../domain/observation.ts';
import { hash } from '../../domain/text.ts';
import { type Intent, targetsOf, waitOf } from './intent.ts';
import { phrasesOf } from './phrases.ts';
import type { Recall } from './recall.ts';
import type { StepWindow, Trace } from './window.ts';

/** Line numbers in a stack trace or a compiler's message, which every edit moves. */
const PLACE_IN_FILE =
  /(?<=(?:[,:]|at|on) )line \d{1,6}|(?<=\w\.[a-z]{1,4})[:(]\d{1,6}(?:[:,]\d{1,4})?|^[ >]{0,9}\d{1,6} \| /gm;
/** What any number of different steps may rightly be told: that it worked, or that there is nothing. */
const STOCK_REPLY = /success|\b(?:ok|no|not|none|nothing|empty|pass(?:ed)?|done|true)\b/i;
const STOCK_REPLY_REACH = 80;
/** Anything shorter may be a mere receipt, in words that the pattern above lacks. */
const TELLING_PHRASES = 8;

/** Rounded up, so that 0 means nothing new at all. */
function percent(part: number, whole: number): number {
  return whole === 0 ? 0 : Math.ceil((100 * part) / whole);
}

export function traceTalk({ answering }: StepWindow, say: string, at: number, recall: Recall): Trace {
  const masked = maskVolatile(say);
  const phrases = phrasesOf(masked);
  const newAct = percent(recall.learn('talk', phrases), phrases.length);
  const trace: Trace = { at, act: 0, out: hash(masked), newAct, newOut: 0, said: say.length };
  // "Yes." answers a new question, and a notice from the CLI needs no answer.
  const answers = answering === 'cli' || (answering === 'person' && /^\p{L}/u.test(say));
  if (isMinimalReply(say) && !answers) trace.minimal = true;
  return trace;
}

/** A step as it is judged. `output` is empty if the step printed nothing, and undefined if the source hides it. */
export interface Work extends Step {
  action: string;
  intent: Intent;
}

export function traceWork(window: StepWindow, work: Work, at: number, recall: Recall): Trace {
  const { action, intent, output: seen } = work;
  const output = seen ?? '';
  // A screen shows an edit's content as its output. It is the agent's own writing, and teaches it nothing.
  const edit = intent === 'edit';
  // Where it shows only the file's name, two edits cannot be told apart, so each is taken to be new.
  const content = output || (action.split(' ', 3).length < 3 ? `edit number ${window.total}` : '');
  const done = edit ? `${action}\n${maskVolatile(content)}` : action;
  const trace: Trace = { at, act: action ? hash(done) : 0, newAct: 0, newOut: 0 };
  if (!window.traces.some(({ act }) => act === trace.act)) {
    const doing = phrasesOf(done);
    // An action that differs only in punctuation still differs.
    trace.newAct = Math.max(1, percent(recall.learn('action', doing), doing.length));
  }
  const masked = maskVolatile(output);
  if (seen !== undefined) trace.out = hash(masked);
  if (output && !edit) {
    const phrases = phrasesOf(masked.replace(PLACE_IN_FILE, ''));
    if (phrases.length >= TELLING_PHRASES && !STOCK_REPLY.test(output.slice(0, STOCK_REPLY_REACH)))
      trace.telling = true;
    // A terminal echoes the command, and a file shows what was just written to it. Neither is news.
    // What a poll shows comes again in its command's result, and must still be news there.
    const unseen = recall.learn(work.kind === 'wait' ? 'talk' : 'output', phrases, 'action');
    if (!window.traces.some(({ out }) => out === trace.out)) trace.newOut = percent(unseen, phrases.length);
  }
  const targets = work.files ?? targetsOf(done);
  if (recall.learn('target', targets.map(hash)) > 0) trace.newTarget = true;
  // A folder to work in, or a pattern for `sed`, may come before the file.
  const file = work.files?.[0] ?? targets.find((target) => /\.\w+$/.test(target)) ?? targets[0];
  if (edit || intent === 'change') trace.changes = file ? hash(file) : 0;
  if (intent === 'look' || intent === 'aside') trace.harmless = true;
  const wait = trace.changes === undefined ? waitOf(intent, action, output) : undefined;
  if (wait?.ms) trace.sleepMs = wait.ms;
  if (wait?.honest) trace.waits = true;
  return trace;
}
