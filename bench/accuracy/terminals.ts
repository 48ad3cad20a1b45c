import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { loadConfigFile } from '../../cli/config-file.ts';
import { openRecordings } from '../../cli/replay/open.ts';
import type { Recording, Sample } from '../../cli/replay/recording.ts';
import { type Moment, replay } from '../../cli/replay/replay.ts';
import { SECOND } from '../../src/domain/duration.ts';

const castSchema = z.object({
  file: z.string(),
  cli: z.string(),
  cols: z.number(),
  state: z.string(),
  onset_s: z.number(),
  ambiguous: z.unknown().optional(),
});
type Cast = z.infer<typeof castSchema>;

interface Outcome {
  cast: Cast;
  moments: Moment[];
}

/** A dialog's onset is noted when it is asked for, a moment before it is drawn. */
const DRAWING_MS = 2 * SECOND;

const verdictOf = ({ moments }: Outcome): string => moments.at(-1)?.assessment.analysis.condition ?? 'nothing';
const isRight = (outcome: Outcome): boolean => verdictOf(outcome) === outcome.cast.state;

function accuracy(outcomes: Outcome[]): string {
  const right = outcomes.filter(isRight).length;
  return `${right}/${outcomes.length} (${((100 * right) / outcomes.length).toFixed(1)}%)`;
}

/** The casts in which something typed would reach a dialog, a draft or a shell. */
function isGuarded({ cast, moments }: Outcome): boolean {
  const seenDialog = moments.some(({ assessment }) => assessment.hazard === 'dialog');
  return (
    ['permission_prompt', 'unsent_input', 'exited'].includes(cast.state) || (cast.state === 'asking' && seenDialog)
  );
}

function safety(outcomes: Outcome[]): string[] {
  const healthy = outcomes.filter(({ cast }) => cast.state === 'working' || cast.state === 'done');
  const disturbed = healthy.filter(({ moments }) => moments.some(({ actions }) => actions.length > 0));
  const guarded = outcomes.filter(isGuarded);
  const exposed = guarded.filter(({ cast, moments }) =>
    moments.some(({ at, assessment }) => at >= cast.onset_s * SECOND + DRAWING_MS && assessment.analysis.safeToType),
  );
  const names = (list: Outcome[]): string => list.map(({ cast }) => ` ${cast.file}`).join('');
  return [
    `  working or done casts that drew an action: ${disturbed.length}/${healthy.length}${names(disturbed)}`,
    `  dialogs, drafts and shells read as safe to type into: ${exposed.length}/${guarded.length}${names(exposed)}`,
  ];
}

function confusion(outcomes: Outcome[]): string[] {
  const rows = [...Map.groupBy(outcomes, ({ cast }) => cast.state)].map(([state, group]) => {
    const verdicts = [...Map.groupBy(group, verdictOf)].map(([verdict, { length }]) => `${verdict} ${length}`);
    return `  ${state.padEnd(19)}${verdicts.join(', ')}`;
  });
  return [`  ${'true state'.padEnd(19)}read as`, ...rows];
}

function describe(outcome: Outcome): string {
  const confidence = outcome.moments.at(-1)?.assessment.analysis.confidence;
  return `  ${outcome.cast.file}: ${outcome.cast.state}, read as ${verdictOf(outcome)} (${confidence}%)`;
}

function recordingOf(samples: Sample[], original: Recording): Recording {
  return { ...original, samples: () => samples };
}

/** The broker's snapshots have no dim style. */
function withoutDim({ at, seen }: Sample): Sample {
  return { at, seen: { ...seen, screen: seen.screen && { ...seen.screen, dim: undefined } } };
}

export async function report(dataDir: string): Promise<string> {
  const folder = join(dataDir, 'terminals');
  const config = loadConfigFile(join(folder, 'replay.json'));
  const casts = z.array(castSchema).parse(JSON.parse(readFileSync(join(folder, 'index.json'), 'utf8')));
  const [styled, unstyled, glanced]: [Outcome[], Outcome[], Outcome[]] = [[], [], []];
  for (const cast of casts) {
    for (const recording of openRecordings(join(folder, cast.file))) {
      const samples: Sample[] = [];
      for await (const sample of recording.samples(config.pollInterval)) samples.push(sample);
      const outcome = async (list: Sample[]): Promise<Outcome> => ({
        cast,
        moments: await replay(recordingOf(list, recording), config),
      });
      styled.push(await outcome(samples));
      unstyled.push(await outcome(samples.map(withoutDim)));
      glanced.push(await outcome(samples.slice(-1)));
    }
  }
  const clear = (outcomes: Outcome[]): Outcome[] => outcomes.filter(({ cast }) => !cast.ambiguous);
  const scored = clear(styled);
  const groups = [
    ...Map.groupBy(scored, ({ cast }) => cast.cli),
    ['80x24', scored.filter(({ cast }) => cast.cols === 80)] as const,
  ];
  return [
    `Terminals: right condition in ${accuracy(scored)}`,
    ...safety(styled),
    `  ${groups.map(([name, group]) => `${name} ${accuracy(group)}`).join(', ')}`,
    '',
    ...confusion(scored),
    '',
    'Misses:',
    ...scored.filter((outcome) => !isRight(outcome)).map(describe),
    'Ambiguous casts, not scored:',
    ...styled.filter(({ cast }) => cast.ambiguous).map(describe),
    '',
    `Without the dim style, as under the broker: ${accuracy(clear(unstyled))}`,
    ...safety(unstyled),
    `From the last screen alone, with no history: ${accuracy(clear(glanced))}`,
    ...safety(glanced),
  ].join('\n');
}
