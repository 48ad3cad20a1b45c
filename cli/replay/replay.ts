import type { Config } from '../../src/config/schema.ts';
import { DryRun, type DryRunResult } from '../../src/engine/dry-run.ts';
import type { Recording } from './recording.ts';

/** What the core made of one sample. Times are milliseconds from the start of the recording. */
export interface Moment extends DryRunResult {
  at: number;
}

/** Runs a recording through the tracker's core on a virtual clock. */
export async function replay(recording: Recording, config: Config): Promise<Moment[]> {
  const { startedAt } = recording;
  const dryRun = new DryRun(config);
  const moments: Moment[] = [];
  for await (const { at, seen } of recording.samples(config.pollInterval)) {
    const result = dryRun.step({ name: 'agent', process: 'running', ...seen }, startedAt + at);
    const actions = result.actions.map((action) => ({ ...action, at: action.at - startedAt }));
    moments.push({ ...result, actions, at });
  }
  return moments;
}
