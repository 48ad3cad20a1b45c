import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { openRecordings } from '../../cli/replay/open.ts';
import { type Moment, replay } from '../../cli/replay/replay.ts';
import { parseConfig } from '../../src/config/parse.ts';

const expectSchema = z.object({
  condition: z.array(z.string()),
  safeToType: z.boolean().optional(),
  mustAct: z.array(z.string()).default([]),
  mustNotAct: z.array(z.string()).default([]),
});
const indexSchema = z.array(z.object({ file: z.string(), expect: expectSchema }));

function faultsOf(expected: z.infer<typeof expectSchema>, moments: Moment[]): string[] {
  const { condition = 'nothing', safeToType } = moments.at(-1)?.assessment.analysis ?? {};
  const taken = new Set<string>(moments.flatMap(({ actions }) => actions.map(({ type }) => type)));
  return [
    ...(expected.condition.includes(condition) ? [] : [`read as ${condition}`]),
    ...((expected.safeToType ?? safeToType) === safeToType ? [] : [`safeToType is ${safeToType}`]),
    ...expected.mustAct.filter((type) => !taken.has(type)).map((type) => `did not ${type}`),
    ...expected.mustNotAct.filter((type) => taken.has(type)).map((type) => `would ${type}`),
  ];
}

/** Recordings rebuilt from public bug reports, replayed with the default thresholds. */
export async function report(dataDir: string): Promise<string> {
  const folder = join(dataDir, 'field-cases');
  const cases = indexSchema.parse(JSON.parse(readFileSync(join(folder, 'index.json'), 'utf8')));
  const misses: string[] = [];
  for (const { file, expect } of cases) {
    for (const recording of openRecordings(join(folder, file))) {
      const faults = faultsOf(expect, await replay(recording, parseConfig('{}', {})));
      if (faults.length > 0) misses.push(`  ${file}: ${faults.join(', ')}`);
    }
  }
  return [`Field cases: ${cases.length - misses.length}/${cases.length} right`, ...misses].join('\n');
}
