import * as z from 'zod';
import { parseJson } from '../../src/domain/json.ts';
import { type AgentEvent, type Step, stepSchema } from '../../src/domain/observation.ts';
import { type Recording, RecordingError, UNDATED } from './recording.ts';

const withoutNulls = (value: unknown): unknown =>
  value instanceof Object ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : value;

const caseSchema = z.object({
  id: z.union([z.string(), z.number()]),
  task: z.string().nullish(),
  steps: z.array(z.preprocess(withoutNulls, stepSchema)),
});

/** A case hides nothing, so an action with no output printed none. */
function resultOf(step: Step): AgentEvent {
  return { kind: 'result', step: { output: step.action ? '' : undefined, ...step } };
}

/** Fails only when it is played, so that one bad line does not cost the other cases. */
function unreadable(fault: string): Recording {
  const samples = (): never => {
    throw new RecordingError(fault);
  };
  return { startedAt: UNDATED, timed: false, samples };
}

/** A case file: JSON Lines of `{id, task, steps}`. Undefined if the text is something else. */
export function readCases(lines: string[]): Recording[] | undefined {
  const first = parseJson(lines.find((line) => line.trim()) ?? '');
  if (!(first instanceof Object && 'steps' in first && ('id' in first || Array.isArray(first.steps)))) return undefined;
  return lines.flatMap((line, index): Recording[] => {
    if (!line.trim()) return [];
    const json = parseJson(line);
    if (json === undefined) return [unreadable(`line ${index + 1} is not JSON`)];
    const { data, error } = caseSchema.safeParse(json);
    if (!data) {
      const faults = error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.')}: ${message}`);
      return [unreadable(`line ${index + 1} is not a case of the form {id, task, steps} (${faults.join('; ')})`)];
    }
    const task = data.task ?? undefined;
    // A millisecond a step keeps them in order, and no deadline can pass.
    const samples = data.steps.map((step, at) => ({ at, seen: { task, events: [resultOf(step)] } }));
    const whole = samples.length > 0 ? samples : [{ at: 0, seen: { task } }];
    return [{ id: String(data.id), startedAt: UNDATED, timed: false, samples: () => whole }];
  });
}
