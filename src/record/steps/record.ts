import { refrainOf } from '../../conditions/repetition/refrain.ts';
import { type Step, WAITING_FOR } from '../../domain/observation.ts';
import { clip, hash, oneLine } from '../../domain/text.ts';
import { DEFAULT_THRESHOLDS } from '../../domain/thresholds.ts';
import { unwrap } from './envelope.ts';
import { failureOf, shapeOf } from './failure.ts';
import { judge, TUNING } from './gain.ts';
import { intentOf } from './intent.ts';
import { readable } from './readable.ts';
import { Recall } from './recall.ts';
import { type TestTally, taskMarksOf, testTallyOf } from './tallies.ts';
import { traceTalk, traceWork, type Work } from './trace.ts';
import { MAX_TEST_RUNS, MAX_TRACES, type StepWindow, type Trace } from './window.ts';

const MAX_RECENT = 5;
const MAX_ERRORS = 3;
const MAX_TASKS = 20;
const SHORT_TEXT = 160;

function shorten(text: string | undefined): string | undefined {
  return text ? clip(oneLine(clip(text, SHORT_TEXT + 40)), SHORT_TEXT) : undefined;
}

function noteFailure(window: StepWindow, trace: Trace, step: Work, recall: Recall): void {
  const failure = failureOf(step, step.intent);
  if (!failure) return;
  const before = window.traces.findLast(({ said }) => !said);
  const retried = before?.act === trace.act && before.error !== undefined;
  const shape = retried ? shapeOf(step.output ?? '') : undefined;
  // With nothing done in between, a failure that differs only in its ids is the same failure.
  if (retried && window.errors.at(-1)?.shape === shape) {
    Object.assign(trace, { error: before.error, out: before.out, newOut: 0 });
    return;
  }
  // Failures without a word are one error only for one command, and "No such file" only for one file.
  trace.error = failure.line ? failure.id ^ hash(step.files?.[0] ?? '') : trace.act;
  const unseen = recall.learn('error', failure.phrases.length > 0 ? failure.phrases : [trace.error]) > 0;
  const { size = failure.size, action } = window.errors.find(({ id }) => id === trace.error) ?? {};
  // A list of errors that is being worked off holds no new line, but is shorter each time.
  const shrank = failure.size < size && action === shorten(step.action);
  if ((unseen || shrank) && !window.traces.some(({ out, error }) => out === trace.out && error === trace.error)) {
    trace.newError = true;
  }
  const others = window.errors.filter(({ id }) => id !== trace.error);
  const latest = {
    id: trace.error,
    shape,
    line: failure.line,
    action: shorten(step.action),
    size: Math.min(size, failure.size),
  };
  window.errors = [...others, latest].slice(-MAX_ERRORS);
}

/** Says whether more tests fail than in the last run of the same command. */
function noteTests(window: StepWindow, act: number, action: string, tally: TestTally): boolean {
  const before = window.testRuns.findLast((run) => run.act === act);
  const run = { act, failed: tally.failed, passed: tally.passed, step: window.total };
  window.testRuns = [...window.testRuns, run].slice(-MAX_TEST_RUNS);
  window.lastTests = { action: shorten(action), line: tally.line };
  return before !== undefined && before.failed > 0 && tally.failed > before.failed;
}

function noteTasks(window: StepWindow, action: string): void {
  const marks = taskMarksOf(action).map((mark) => ({ ...mark, id: hash(mark.name) }));
  // A list with a new item is a new plan, and its "Run the tests" is not the last plan's.
  if (marks.length > 1 && marks.some(({ id }) => !window.tasks.some((task) => task.id === id))) window.tasks = [];
  for (const { id, name, done } of marks) {
    const before = window.tasks.find((task) => task.id === id);
    const reopens = before?.done === true && !done;
    const reopened = (before?.reopened ?? 0) + Number(reopens);
    if (reopens) window.lastReopened = { name: clip(name, SHORT_TEXT), count: reopened, step: window.total };
    window.tasks = [...window.tasks.filter((task) => task !== before), { id, done, reopened }].slice(-MAX_TASKS);
  }
}

/** Adds a step, already redacted, to the window. `progress`: it brought new information or made a new change. */
export function recordStep(window: StepWindow, step: Step, at: number): { progress: boolean } {
  const [say, action, shown] = [readable(step.say), readable(step.action), readable(step.output)];
  if (!say && !action && !shown) return { progress: false };
  const talk = !action && !shown;
  const unwrapped = unwrap(action, shown);
  const [output, failed] = [unwrapped.text, step.failed ?? unwrapped.failed];
  const intent = intentOf(action, step.kind);
  const work = { ...step, action, intent, failed, output: step.output === undefined ? undefined : output };
  const recall = new Recall(window.recall);
  const batchMate = step.batch !== undefined && step.batch === window.batch ? window.traces.at(-1) : undefined;
  // Once a command has ended, the waits for it were only part of running it.
  const waited = hash(WAITING_FOR + action);
  window.traces = window.traces.filter(({ act }) => act !== waited);
  const trace = talk ? traceTalk(window, say, at, recall) : traceWork(window, work, at, recall);
  const tally = intent === 'edit' || intent === 'aside' ? undefined : testTallyOf(output);
  window.total++;
  trace.round = batchMate?.round ?? window.total;
  Object.assign(window, { batch: step.batch, answering: undefined });
  // Tests that pass may well print the errors that they provoke.
  const passed = tally?.failed === 0 && !failed && !/\b[1-9]\d{0,5} errors?\b/.test(tally.line);
  const unfinished = step.kind === 'wait' && trace.waits;
  if (!talk && !passed && !unfinished) noteFailure(window, trace, work, recall);
  const worse = tally !== undefined && !unfinished && noteTests(window, trace.act, action, tally);
  noteTasks(window, action);
  window.refrain = refrainOf(say);
  window.recall = recall.store();
  window.traces = [...window.traces, trace].slice(-MAX_TRACES);
  const short = { say: shorten(say), action: shorten(action), output: shorten(output), failed };
  window.recent = [...window.recent, short].slice(-MAX_RECENT);
  const gain = talk ? undefined : judge(window.traces, window.traces.length - 1, DEFAULT_THRESHOLDS, TUNING);
  if (gain === 'learned' || gain === 'changed') window.waitingSince = undefined;
  if (trace.waits) window.waitingSince ??= at;
  if (trace.changes !== undefined) window.lastChange = short.action;
  return { progress: !worse && (gain === 'learned' || gain === 'changed' || gain === 'tried') };
}
