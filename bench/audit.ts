import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { PACKAGE_ROOT } from '../cli/package.ts';

const USAGE = `Usage: npm run bench:audit -- DIR [--copies N] [--replay CHECKOUT] [--ccusage PROGRAM]

DIR holds claude-*.jsonl and codex-*.jsonl transcripts, which may be gzipped. They are laid out in a scratch HOME.

  --copies   lay each out this many times, as different sessions
  --replay   also time \`replay\` from this checkout, such as one of an earlier release
  --ccusage  also time this ccusage, offline`;

const FOLDERS = { claude: '.claude/projects/bench', codex: '.codex/sessions/2026/01/01' };
/** Has a Node program say, as it ends, the most memory that it held. */
const SAY_PEAK = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;

const text = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { copies: text, replay: text, ccusage: text },
});
const [source] = positionals;
const copies = Number(values.copies ?? 1);
if (!source || !Number.isInteger(copies) || copies < 1) {
  console.error(USAGE);
  process.exit(2);
}

const home = mkdtempSync(join(tmpdir(), 'audit-bench-'));
const files: string[] = [];
let bytes = 0;

function layOut(from: string): void {
  for (const [cli, folder] of Object.entries(FOLDERS)) {
    mkdirSync(join(home, folder), { recursive: true });
    for (const name of readdirSync(from).filter((each) => each.startsWith(`${cli}-`) && each.includes('.jsonl'))) {
      const stored = readFileSync(join(from, name));
      const lines = (name.endsWith('.gz') ? gunzipSync(stored) : stored).toString();
      for (let copy = 0; copy < copies; copy++) {
        // With other ids and in another year, or it would be taken for a copy and counted once.
        const distinct = lines
          .replaceAll('"id":"msg_', `"id":"msg_${copy}`)
          .replace(/(?<="timestamp":")\d{4}/g, (year) => String(Number(year) + copy));
        const path = join(home, folder, `rollout-${copy}-${name.replace(/\.gz$/, '')}`);
        writeFileSync(path, distinct);
        files.push(path);
        bytes += Buffer.byteLength(distinct);
      }
    }
  }
}

/** CPU seconds of a command and all its threads and children, as the shell's `times` gives them. */
function measure(...command: string[]): { seconds: number; peakMb: number } {
  const env = { HOME: home, PATH: `${dirname(process.execPath)}:${process.env.PATH}`, LC_ALL: 'C' };
  const script = '"$@" >/dev/null && times';
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script, 'sh', ...command], {
    cwd: home,
    env,
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`${command.slice(0, 5).join(' ')} failed: ${stderr}`);
  const seconds = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, m, s]) => sum + 60 * Number(m) + Number(s),
    0,
  );
  return { seconds, peakMb: Math.round(Number(/^peak (\d+)/m.exec(stderr)?.[1]) / 1024) };
}

function tracker(root: string, ...args: string[]): ReturnType<typeof measure> {
  return measure(process.execPath, '--import', SAY_PEAK, resolve(root, 'bin/progress-tracker.js'), ...args);
}

try {
  layOut(source);
  console.log(`${files.length} files, ${Math.round(bytes / 1e6)} MB`);
  const audit = tracker(PACKAGE_ROOT, 'audit', '--json');
  const versus = (seconds: number): string =>
    `${seconds.toFixed(1)} s of CPU, ${(seconds / audit.seconds).toFixed(2)} times audit's`;
  console.log(`audit    ${audit.seconds.toFixed(1)} s of CPU, ${audit.peakMb} MB at most`);
  if (values.replay) {
    const replay = tracker(values.replay, 'replay', '--json', ...files);
    console.log(`replay   ${versus(replay.seconds)}, ${replay.peakMb} MB at most`);
  }
  const { ccusage } = values;
  if (ccusage) {
    const runs = Object.keys(FOLDERS).map((cli) => measure(resolve(ccusage), cli, 'session', '--json', '--offline'));
    console.log(`ccusage  ${versus(runs.reduce((sum, { seconds }) => sum + seconds, 0))}`);
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
