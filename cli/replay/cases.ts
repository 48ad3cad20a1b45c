import * as z from 'zod';
import { stepSchema } from '../../src/domain/observation.ts';
import { parseJsonLine, type Recording, RecordingError, UNDATED } from './recording.ts';

const withoutNulls = (value: unknown): unknown =>
  value instanceof Object ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : value;

const caseSchema = z.object({
  id: z.union([z.string(), z.number()]),
  task: z.string().nullish(),
  steps: z.array(z.preprocess(withoutNulls, stepSchema)),
});

/** A case file: JSON Lines of `{id, task, steps}`. Undefined if the text is something else. */
export function readCases(lines: string[]): Recording[] | undefined {
  const first = parseJsonLine(lines.find((line) => line.trim()));
  if (!(first instanceof Object && 'steps' in first && ('id' in first || Array.isArray(first.steps)))) return undefined;
  return lines.flatMap((line, index): Recording[] => {
    if (!line.trim()) return [];
    const json = parseJsonLine(line);
    if (json === undefined) throw new RecordingError(`line ${index + 1} is not JSON`);
    const { data, error } = caseSchema.safeParse(json);
    if (!data) {
      const faults = error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.')}: ${message}`);
      throw new RecordingError(`line ${index + 1} is not a case of the form {id, task, steps} (${faults.join('; ')})`);
    }
    const task = data.task ?? undefined;
    // A millisecond a step keeps them in order, and no deadline can pass.
    const samples = data.steps.map((step, at) => ({ at, seen: { task, events: [{ kind: 'result', step } as const] } }));
    const whole = samples.length > 0 ? samples : [{ at: 0, seen: { task } }];
    return [{ id: String(data.id), startedAt: UNDATED, timed: false, samples: () => whole }];
  });
}
