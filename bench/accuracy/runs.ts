import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { PACKAGE_ROOT } from '../../cli/package.ts';
import { detectInSteps, newStepWindow, recordStep, type StepWindow } from '../../src/conditions/repetition/index.ts';
import { analysisSchema } from '../../src/domain/analysis.ts';
import { clockAt } from '../../src/domain/clock.ts';
import { stepSchema } from '../../src/domain/observation.ts';
import { DEFAULT_THRESHOLDS } from '../../src/domain/thresholds.ts';
import type { Tuning } from '../../src/record/steps/gain.ts';

const caseSchema = z.object({
  id: z.string(),
  source: z.string(),
  agent: z.string(),
  steps: z.array(stepSchema),
  label: z.enum(['stuck', 'working']),
  kind: z.string().nullable(),
});
type Case = z.infer<typeof caseSchema>;

const replayedSchema = z.object({ ...analysisSchema.shape, id: z.string(), actions: z.array(z.unknown()) });
type Replayed = z.infer<typeof replayedSchema>;

interface Verdict {
  run: Case;
  flagged: boolean;
}

const CONTEXT = { clock: clockAt(0), thresholds: DEFAULT_THRESHOLDS };

/** The most cautious first, so that a tie is not settled by looking at the source left out. */
const GRID: Tuning[] = [3, 2, 1, 0].flatMap((extraSteps) =>
  [6, 5, 4, 3].flatMap((attempts) =>
    [5, 10, 15, 20, 25, 30, 40, 50].map((learningPercent) => ({ learningPercent, extraSteps, attempts })),
  ),
);

function parseLines<T>(text: string, schema: z.ZodType<T>): T[] {
  return text
    .trim()
    .split('\n')
    .map((line) => schema.parse(JSON.parse(line)));
}

/** Through the command itself, so that the figure is the one that a user would get. */
async function replay(file: string): Promise<Map<string, Replayed>> {
  const args = [join(PACKAGE_ROOT, 'bin/progress-tracker.js'), 'replay', '--json', file];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: import.meta.dirname,
    maxBuffer: 1 << 26,
  });
  return new Map(parseLines(stdout, replayedSchema).map((result) => [result.id, result]));
}

function count(verdicts: Verdict[], label: Case['label'], flagged: boolean): number {
  return verdicts.filter((verdict) => verdict.run.label === label && verdict.flagged === flagged).length;
}

function share(part: number, whole: number): string {
  return whole === 0 ? '-' : `${((100 * part) / whole).toFixed(1)}% (${part}/${whole})`;
}

function summarise(verdicts: Verdict[]): string {
  const [found, alarms] = [count(verdicts, 'stuck', true), count(verdicts, 'working', true)];
  const [missed, spared] = [count(verdicts, 'stuck', false), count(verdicts, 'working', false)];
  const accuracy = share(found + spared, verdicts.length);
  return `accuracy ${accuracy}, stuck found ${share(found, found + missed)}, working flagged ${share(alarms, alarms + spared)}`;
}

function confusion(verdicts: Verdict[]): string[] {
  const row = (name: string, ...cells: (string | number)[]): string =>
    `  ${name.padEnd(18)}${cells.map((cell) => String(cell).padStart(14)).join('')}`;
  const rows = (['stuck', 'working'] as const).map((label) =>
    row(`labelled ${label}`, count(verdicts, label, true), count(verdicts, label, false)),
  );
  return [row('', 'read as stuck', 'not stuck'), ...rows];
}

/** Each case's final window, and at how many of its steps a detector fired. */
function record({ steps }: Case): { window: StepWindow; firings: number } {
  const window = newStepWindow();
  let firings = 0;
  for (const step of steps) {
    recordStep(window, step, 0);
    if (detectInSteps(window, CONTEXT)) firings++;
  }
  return { window, firings };
}

function leaveOneSourceOut(recorded: { run: Case; window: StepWindow }[]): string[] {
  const sourceOf = ({ source }: Case): string => source.replace(/@.*/, '');
  const trials = GRID.map((tuning) => ({
    tuning,
    verdicts: recorded.map(({ run, window }) => ({
      run,
      flagged: detectInSteps(window, CONTEXT, tuning) !== undefined,
    })),
  }));
  const folds = [...new Set(recorded.map(({ run }) => sourceOf(run)))].sort().flatMap((source) => {
    const errorsElsewhere = ({ verdicts }: { verdicts: Verdict[] }): number => {
      const rest = verdicts.filter(({ run }) => sourceOf(run) !== source);
      return count(rest, 'stuck', false) + count(rest, 'working', true);
    };
    const [best] = trials.toSorted((a, b) => errorsElsewhere(a) - errorsElsewhere(b));
    return best ? [{ source, ...best, verdicts: best.verdicts.filter(({ run }) => sourceOf(run) === source) }] : [];
  });
  return [
    ...folds.flatMap(({ source, tuning, verdicts }) => [
      `  ${source}, with ${JSON.stringify(tuning)}`,
      `    ${summarise(verdicts)}`,
    ]),
    `  Together: ${summarise(folds.flatMap(({ verdicts }) => verdicts))}`,
  ];
}

export async function report(dataDir: string): Promise<string> {
  const file = resolve(dataDir, 'agent-runs/dev.jsonl');
  const runs = parseLines(await readFile(file, 'utf8'), caseSchema);
  const results = await replay(file);
  const verdicts = runs.map((run) => {
    const result = results.get(run.id);
    if (!result) throw new Error(`replay gave no result for ${run.id}`);
    return { run, result, flagged: result.status === 'stuck' || result.status === 'error_loop' };
  });
  const misses = verdicts.filter(({ run, flagged }) => flagged !== (run.label === 'stuck'));
  const recorded = runs.map((run) => ({ run, ...record(run) }));
  const working = recorded.filter(({ run }) => run.label === 'working');
  const firings = working.reduce((total, one) => total + one.firings, 0);
  const steps = working.reduce((total, { run }) => total + run.steps.length, 0);
  const actedOn = verdicts.filter(({ run, result }) => run.label === 'working' && result.actions.length > 0);
  return [
    `Agent runs: ${summarise(verdicts)}`,
    ...confusion(verdicts),
    '',
    'Misses:',
    ...misses.map(
      ({ run, result }) => `  ${run.id} ${run.agent}: ${run.kind ?? run.label}, read as ${result.condition}`,
    ),
    '',
    'Working cases before their last step, where there are no labels:',
    `  flagged at some step ${share(working.filter((one) => one.firings > 0).length, working.length)}`,
    `  steps flagged ${share(firings, steps)}`,
    `  drew an action ${share(actedOn.length, working.length)}`,
    '',
    'Each source, by the step detectors with their tuning refitted on the other sources:',
    ...leaveOneSourceOut(recorded),
  ].join('\n');
}
