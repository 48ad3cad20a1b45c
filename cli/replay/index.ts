import { parseArgs } from 'node:util';
import { loadPricing } from '../../src/pricing.ts';
import { usageOf } from '../../src/reading/usage/ledger.ts';
import { loadConfigFile } from '../config-file.ts';
import { UsageError } from '../usage.ts';
import { openRecordings } from './open.ts';
import { type Recording, RecordingError } from './recording.ts';
import { type Moment, replay } from './replay.ts';
import { timeline } from './timeline.ts';

const HELP = `Usage: progress-tracker replay [--config FILE] [--json] FILE...

Runs recordings through the tracker's rules on a virtual clock, and shows what it sees and would do.
Nothing is sent anywhere, and no model is asked.

A FILE is an asciicast (version 2 or 3), a terminal's raw output, a plain or JSON-lines log, an agent
CLI's transcript, export, hook stream or headless JSON output, a broker's snapshot, or a case file
(JSON Lines of {id, task, steps}).

  --config FILE  the thresholds to try; it needs no relay
  --json         one object a line: id, the last analysis, a transcript's usage, and actions as
                 {type, at, reason}, with "at" in milliseconds from the start of the recording`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals: paths } = parseArgs({
    args,
    allowPositionals: true,
    options: { config: { type: 'string' }, json: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (paths.length === 0) throw new UsageError('replay needs at least one FILE. See "progress-tracker replay --help".');
  const config = loadConfigFile(values.config);

  let exitCode = 0;
  const attempt = async (path: string, work: () => Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof RecordingError)) throw error;
      console.error(`Cannot replay ${path}: ${error.message}`);
      exitCode = 1;
    }
  };
  const show = async (id: string, recording: Recording): Promise<void> => {
    if (recording.warning) console.error(`In ${id}: ${recording.warning}`);
    const moments = await replay(recording, config);
    console.log(values.json ? await summary(id, moments, recording) : timeline(id, moments, recording.timed));
  };
  for (const path of paths) {
    await attempt(path, async () => {
      for (const recording of openRecordings(path)) await attempt(path, () => show(recording.id ?? path, recording));
    });
  }
  return exitCode;
}

async function summary(id: string, moments: readonly Moment[], { requests }: Recording): Promise<string> {
  const usage = requests?.length ? usageOf(requests, await loadPricing()) : undefined;
  const actions = moments.flatMap((moment) => moment.actions);
  return JSON.stringify({ id, ...moments.at(-1)?.assessment.analysis, actions, usage });
}
