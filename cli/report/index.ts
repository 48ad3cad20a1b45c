import { parseArgs } from 'node:util';
import { parseDuration } from '../../src/config/duration.ts';
import { withQuery } from '../../src/domain/paths.ts';
import type { Report } from '../../src/domain/report.ts';
import { reportText, reportTitle } from '../../src/messages/report.ts';
import { connect, URL_HELP } from '../local/client.ts';
import { UsageError } from '../usage.ts';

const HELP = `Usage: progress-tracker report [options]

Says what each agent did, what time it lost, and what it cost.

  --since WHEN  How long ago, as in 12h or 7d, or a local time such as 2027-01-04T18:00. Default: a day before --until
  --until WHEN  The same. Default: now
  --relay ID    One relay only
  --json        Print the API's reply
  --url URL     ${URL_HELP}`;

export async function run(args: string[]): Promise<number> {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({
    args,
    options: {
      since: text,
      until: text,
      relay: text,
      url: text,
      json: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  const now = Date.now();
  const [since, until] = (['since', 'until'] as const).map(
    (flag) => values[flag] && String(timeOf(flag, values[flag], now)),
  );
  if (since && Number(since) >= Number(until || now)) {
    throw new UsageError(`--since must be earlier than ${until ? '--until' : 'now'}.`);
  }
  const report = await connect(values.url).get<Report>(withQuery('/api/report', { since, until, relay: values.relay }));
  console.log(values.json ? JSON.stringify(report, null, 2) : `${reportTitle(report)}\n${reportText(report)}`);
  return 0;
}

export function timeOf(flag: string, text: string, now: number): number {
  const ago = /[a-z]$/.test(text) ? parseDuration(text) : undefined;
  if (ago && 'ms' in ago) return now - ago.ms;
  // JavaScript takes a date alone as UTC, but one with a time as local.
  const at = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (at >= 0) return at;
  throw new UsageError(`--${flag} expects a duration such as 12h or a time such as 2027-01-04T18:00, got "${text}"`);
}
