import { homedir } from 'node:os';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { oneLine } from '../../src/domain/text.ts';
import { loadPricing } from '../../src/pricing.ts';
import { cliHomesOf } from '../cli-homes.ts';
import { loadConfigFile } from '../config-file.ts';
import { Failure } from '../usage.ts';
import { Audit } from './audit.ts';
import { pathsGiven, pathsInHomes, sessionsAmong } from './find.ts';
import { progressBar } from './progress.ts';
import { auditText } from './text.ts';

const HELP = `Usage: progress-tracker audit [--config FILE] [--json] [PATH...]

Reads past transcripts, and says what time was lost and to what, what they cost, what the tracker would have
done, and which thresholds would suit you. It needs no tracker, sends nothing, and changes nothing.

A PATH is a transcript, or a folder of them. With none, it reads those in your agent CLIs' own folders.

  --config FILE  the thresholds to try; it needs no relay
  --json         print one JSON object`;

/** Little is kept but much is thrown away, and left to itself V8 lets hundreds of megabytes of that pile up. */
function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
}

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
  keepHeapSmall();
  const config = loadConfigFile(values.config);
  const homes = cliHomesOf(homedir(), process.env);
  const sessions = sessionsAmong(paths.length > 0 ? pathsGiven(paths) : pathsInHomes(homes));
  const totalBytes = sessions.flat().reduce((sum, { bytes }) => sum + bytes, 0);
  const progress = progressBar(totalBytes, process.stderr);
  const audit = new Audit(config, await loadPricing(), progress.advance);
  for (const files of sessions) audit.add(files);
  progress.end();

  const result = audit.result();
  if (result.sessions === 0) {
    const [first] = result.skipped;
    const places = (paths.length > 0 ? paths : Object.values(homes)).join(', ');
    throw new Failure(
      oneLine(first ? `Cannot audit ${first.path}: ${first.reason}` : `Found no transcript in ${places}.`),
    );
  }
  console.log(values.json ? JSON.stringify(result) : auditText(result, homedir()));
  return 0;
}
