import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { report as events } from './events.ts';
import { report as runs } from './runs.ts';
import { report as speed } from './speed.ts';
import { report as terminals } from './terminals.ts';

const SETS: [folder: string, report: (dataDir: string) => Promise<string>][] = [
  ['terminals', terminals],
  ['agent-runs', runs],
  ['agent-events', events],
];

const [dataDir] = process.argv.slice(2);
const present = dataDir === undefined ? [] : SETS.filter(([folder]) => existsSync(join(dataDir, folder)));
if (dataDir === undefined || present.length === 0) {
  const folders = SETS.map(([folder]) => `${folder}/`).join(', ');
  console.error(`Usage: npm run bench:accuracy -- DATA_DIR\nDATA_DIR must hold at least one of ${folders}`);
  process.exit(2);
}
for (const [, report] of present) console.log(`${await report(dataDir)}\n`);
console.log(speed());
