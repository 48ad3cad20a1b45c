import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { openRecordings } from '../../cli/replay/open.ts';
import { replay } from '../../cli/replay/replay.ts';
import { parseConfig } from '../../src/config/parse.ts';

const sampleSchema = z.object({ file: z.string(), kind: z.string(), cli: z.string(), state: z.string().nullable() });

interface Outcome extends z.infer<typeof sampleSchema> {
  verdict: string;
  acted: boolean;
}

const LOOKS_LIKE_A_CALL = 'a call that awaits approval looks like one that is running';
const NO_DURATION = 'one screen does not show how long nothing has moved';
const STEPS_HIDDEN = 'the screen hides the earlier steps';

/** Samples whose source does not hold their state. They are still replayed, and listed with what was read. */
const NOT_SHOWN = new Map([
  ['claude/api-retries.hooks.jsonl', 'no hook fires for a retry'],
  ['codex/api-retries.hooks.jsonl', 'no hook fires for a retry'],
  ['codex/api-retries.transcript.jsonl', 'retries are not written to the transcript'],
  ['codex/usage-limit.hooks.jsonl', 'no hook fires for a failed turn'],
  ['claude/subagent-compact.hooks.jsonl', 'it was recorded without the Interrupt hook'],
  ['claude/permission-command.transcript.jsonl', LOOKS_LIKE_A_CALL],
  ['gemini/permission-command.transcript.jsonl', LOOKS_LIKE_A_CALL],
  ['under-broker/claude.hung.json', NO_DURATION],
  ['under-broker/claude.hung-reminder-queued.json', NO_DURATION],
  ['under-broker/codex.hung.json', NO_DURATION],
  ['under-broker/claude.looping.json', STEPS_HIDDEN],
  ['under-broker/claude.reminded-busy.json', STEPS_HIDDEN],
  ['under-broker/codex.looping.json', STEPS_HIDDEN],
  ['under-broker/claude.resumed-not-ready.json', 'the screen has the finished old task, not the one held back'],
]);

const isRight = ({ verdict, state }: Outcome): boolean => verdict === state;
const score = (outcomes: Outcome[]): string => `${outcomes.filter(isRight).length}/${outcomes.length}`;
const describe = ({ file, state, verdict }: Outcome): string => `  ${file}: ${state}, read as ${verdict}`;

/** Each labelled hook stream, transcript and broker snapshot, replayed with the default thresholds. */
export async function report(dataDir: string): Promise<string> {
  const folder = join(dataDir, 'agent-events');
  const config = parseConfig('{}', {});
  const samples = z.array(sampleSchema).parse(JSON.parse(readFileSync(join(folder, 'index.json'), 'utf8')));
  const outcomes: Outcome[] = [];
  for (const sample of samples.filter(({ state }) => state !== null)) {
    for (const recording of openRecordings(join(folder, sample.file))) {
      const moments = await replay(recording, config);
      const verdict = moments.at(-1)?.assessment.analysis.condition ?? 'nothing';
      outcomes.push({ ...sample, verdict, acted: moments.some(({ actions }) => actions.length > 0) });
    }
  }
  const shown = outcomes.filter(({ file }) => !NOT_SHOWN.has(file));
  const healthy = outcomes.filter(({ state }) => state === 'working' || state === 'done');
  const groups = [...Map.groupBy(shown, ({ cli, kind }) => `${cli} ${kind}`)];
  const misses = shown.filter((outcome) => !isRight(outcome));
  return [
    `Agent events: right condition in ${score(shown)} whose source shows the state, and ${score(outcomes)} of all`,
    `  working or done samples that drew an action: ${healthy.filter(({ acted }) => acted).length}/${healthy.length}`,
    `  ${groups.map(([name, group]) => `${name} ${score(group)}`).join(', ')}`,
    '',
    `Misses:${misses.length > 0 ? '' : ' none'}`,
    ...misses.map(describe),
    'Not shown by the source:',
    ...outcomes.flatMap((each) => (NOT_SHOWN.has(each.file) ? `${describe(each)}: ${NOT_SHOWN.get(each.file)}` : [])),
  ].join('\n');
}
