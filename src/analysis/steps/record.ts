import type { Step } from '../../domain/observation.ts';
import { clip, hash, oneLine } from '../../domain/text.ts';
import { DEFAULT_THRESHOLDS } from '../../domain/thresholds.ts';
import { isMinimalReply } from './detectors/minimal-replies.ts';
import { refrainOf } from './detectors/refrain.ts';
import { failureOf } from './failure.ts';
import { judge, TUNING } from './gain.ts';
import { isChange, isEditTool, targetsOf, waitOf } from './intent.ts';
import { maskVolatile } from './mask.ts';
import { phrasesOf } from './phrases.ts';
import { Recall } from './recall.ts';
import { taskMarksOf, testTallyOf } from './tallies.ts';
import { MAX_TRACES, type StepWindow, type Trace } from './window.ts';

/** Of a longer text, the start and the end are read. */
const MAX_TEXT = 16_000;
const MAX_RECENT = 5;
const MAX_ERRORS = 3;
const MAX_TEST_RUNS = 6;
const MAX_TASKS = 20;
const SHORT_TEXT = 160;

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with Escape
const COLOUR = /\x1b\[[\d;?]{0,30}[A-Za-z]/g;
/** A notice that text was left out, with the broken words on each side of it, which shift as the text scrolls. */
const OMISSION = /(?<!\S)\S{0,200}\s{0,2}\[?\.\.\. ?\d{1,9} (?:char|byte|token)[^\n]{0,60}?\.\.\.\]?\s{0,2}\S{0,200}/g;

function readable(text: string | undefined): string {
  if (!text) return '';
  const kept = text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT / 2)}\n${text.slice(-MAX_TEXT / 2)}` : text;
  return kept.replace(COLOUR, '').trim();
}

function withoutOmissions(text: string): string {
  return /\.\.\. ?\d/.test(text) ? text.replace(OMISSION, '\n') : text;
}

function shorten(text: string): string | undefined {
  return clip(oneLine(text.slice(0, 4 * SHORT_TEXT)), SHORT_TEXT) || undefined;
}

/** Rounded up, so that 0 means nothing new at all. */
function percent(part: number, whole: number): number {
  return whole === 0 ? 0 : Math.ceil((100 * part) / whole);
}

function traceTalk(say: string, at: number, recall: Recall): Trace {
  const masked = maskVolatile(say);
  const { triples } = phrasesOf(masked);
  const newAct = percent(recall.learn('talk', triples), triples.length);
  const trace: Trace = { at, act: 0, out: hash(masked), newAct, newOut: 0, said: say.length };
  if (isMinimalReply(say)) trace.minimal = true;
  return trace;
}

function traceWork(window: StepWindow, action: string, output: string, at: number, recall: Recall): Trace {
  // A screen shows an edit's content as its output. It is the agent's own writing, and teaches it nothing.
  const edit = isEditTool(action);
  const done = edit ? `${action}\n${output}` : action;
  const doing = phrasesOf(done).triples;
  const trace: Trace = { at, act: action ? hash(done) : 0, newAct: 0, newOut: 0 };
  if (!window.traces.some(({ act }) => act === trace.act)) {
    // An action that differs only in punctuation still differs.
    trace.newAct = Math.max(1, percent(recall.learn('action', doing), doing.length));
  }
  if (output) trace.out = hash(maskVolatile(output));
  if (output && !edit) {
    const masked = maskVolatile(withoutOmissions(output));
    trace.out = hash(masked);
    const echo = new Set(doing);
    const { triples } = phrasesOf(masked);
    const unseen = recall.learn('output', echo.size > 0 ? triples.filter((triple) => !echo.has(triple)) : triples);
    if (!window.traces.some(({ out }) => out === trace.out)) trace.newOut = percent(unseen, triples.length);
  }
  const targets = targetsOf(action).map(hash);
  if (recall.learn('target', targets) > 0) trace.newTarget = true;
  if (isChange(action)) trace.changes = targets[0] ?? 0;
  const wait = waitOf(action, output);
  if (wait?.ms) trace.sleepMs = wait.ms;
  if (wait?.honest) trace.waits = true;
  return trace;
}

function noteFailure(window: StepWindow, trace: Trace, step: Step, recall: Recall): void {
  const { action = '', output = '' } = step;
  // An edit's output quotes code, so only its first line can report a failure.
  const report = isEditTool(action) && !step.failed ? (output.split('\n', 1)[0] ?? '') : output;
  const failure = failureOf(report, step.failed);
  if (!failure) return;
  // Searches that find nothing all fail without a word, and are one error only if they are one search.
  trace.error = failure.line ? failure.id : trace.act;
  const unseen = recall.learn('error', [trace.error, ...failure.parts]) > 0;
  if (unseen && !window.traces.some(({ out, error }) => out === trace.out && error === trace.error)) {
    trace.newError = true;
  }
  const others = window.errors.filter(({ id }) => id !== trace.error);
  window.errors = [...others, { id: trace.error, line: failure.line, action: shorten(action) }].slice(-MAX_ERRORS);
}

/** Says whether more tests fail than in the last run of the same command. */
function noteTests(window: StepWindow, { act }: Trace, { action = '', output = '' }: Step): boolean {
  const tally = isEditTool(action) ? undefined : testTallyOf(output);
  if (!tally) return false;
  const before = window.testRuns.findLast((run) => run.act === act);
  const run = { act, failed: tally.failed, passed: tally.passed, step: window.total };
  window.testRuns = [...window.testRuns, run].slice(-MAX_TEST_RUNS);
  window.lastTests = { action: shorten(action), line: tally.line };
  return before !== undefined && before.failed > 0 && tally.failed > before.failed;
}

function noteTasks(window: StepWindow, action: string): void {
  for (const { name, done } of taskMarksOf(action)) {
    const id = hash(name);
    const before = window.tasks.find((task) => task.id === id);
    if (!before && !done) continue;
    const reopens = before?.done === true && !done;
    const reopened = (before?.reopened ?? 0) + Number(reopens);
    if (reopens) window.lastReopened = { name: clip(name, SHORT_TEXT), count: reopened, step: window.total };
    window.tasks = [...window.tasks.filter((task) => task !== before), { id, done, reopened }].slice(-MAX_TASKS);
  }
}

/** Adds a step, already redacted, to the window. `progress`: it brought new information or made a new change. */
export function recordStep(window: StepWindow, step: Step, at: number): { progress: boolean } {
  const [say, action, output] = [readable(step.say), readable(step.action), readable(step.output)];
  if (!say && !action && !output) return { progress: false };
  const talk = !action && !output;
  const recall = new Recall(window.recall);
  const trace = talk ? traceTalk(say, at, recall) : traceWork(window, action, output, at, recall);
  const cleaned = { action, output, failed: step.failed };
  window.total++;
  if (!talk) noteFailure(window, trace, cleaned, recall);
  const worse = noteTests(window, trace, cleaned);
  noteTasks(window, action);
  window.refrain = refrainOf(say);
  window.recall = recall.store();
  window.traces = [...window.traces, trace].slice(-MAX_TRACES);
  const short = { say: shorten(say), action: shorten(action), output: shorten(output), failed: step.failed };
  window.recent = [...window.recent, short].slice(-MAX_RECENT);
  const gain = talk ? undefined : judge(window.traces, window.traces.length - 1, DEFAULT_THRESHOLDS, TUNING);
  if (gain === 'learned' || gain === 'changed') window.waitingSince = undefined;
  if (trace.waits) window.waitingSince ??= at;
  if (trace.changes !== undefined) window.lastChange = short.action;
  return { progress: !worse && (gain === 'learned' || gain === 'changed' || gain === 'tried') };
}
