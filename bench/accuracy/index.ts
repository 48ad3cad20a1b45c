import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { report as events } from './events.ts';
import { report as fieldCases } from './field-cases.ts';
import { report as runs } from './runs.ts';
import { type Selection, report as sessions } from './sessions.ts';
import { report as speed } from './speed.ts';
import { report as terminals } from './terminals.ts';
import { report as usage } from './usage.ts';

const SETS: [folder: string, report: (dataDir: string, selection: Selection) => Promise<string>][] = [
  ['real-sessions', sessions],
  ['real-sessions', usage],
  ['field-cases', fieldCases],
  ['terminals', terminals],
  ['agent-runs', runs],
  ['agent-events', events],
];

const USAGE = `Usage: npm run bench:accuracy -- DATA_DIR [--set NAME]... [--repo OWNER/NAME]... [--without OWNER/NAME]...

DATA_DIR must hold at least one of ${[...new Set(SETS.map(([folder]) => `${folder}/`))].join(', ')}

  --set      score only this set
  --repo     of real-sessions, score only this repository
  --without  of real-sessions, leave this repository unread`;

const list = { type: 'string', multiple: true } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { set: list, repo: list, without: list },
});
const [dataDir = ''] = positionals;
const chosen = SETS.filter(([folder]) => existsSync(join(dataDir, folder)) && (values.set?.includes(folder) ?? true));
if (positionals.length !== 1 || chosen.length < (values.set?.length ?? 1)) {
  console.error(USAGE);
  process.exit(2);
}
for (const [, report] of chosen)
  console.log(`${await report(dataDir, { only: values.repo, without: values.without })}\n`);
if (!values.set) console.log(speed());
