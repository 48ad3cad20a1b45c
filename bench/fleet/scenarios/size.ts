import { median, most, type Row, whole } from '../report.ts';
import { countQuiet, EVICTING_POLL_MS, type QuietCounts } from './quiet.ts';

const TICKS = 5;
const ROW_LIMIT_BYTES = 2_000_000;

const tickMs = ({ rounds }: QuietCounts): number => median(rounds.filter(({ cold }) => cold).map(({ ms = 0 }) => ms));
const megabytes = (bytes = 0): string => `${(bytes / 1e6).toFixed(2)} MB`;

/** One relay of 50 working agents and then one of 500, each tick starting from storage. */
export async function size(): Promise<Row[]> {
  const small = await countQuiet(50, TICKS, EVICTING_POLL_MS);
  const large = await countQuiet(500, TICKS, EVICTING_POLL_MS);
  const requests = most([...small.rounds, ...large.rounds].map((round) => round.requests));
  const rows = most(small.rounds.map(({ rowsWritten }) => rowsWritten)) + small.d1RowsWritten;
  const ratio = tickMs(large) / tickMs(small);
  const read = Math.min(...large.polls.map((poll) => poll.read.length));
  const largest = most(large.rounds.map(({ largestValue }) => largestValue));
  return [
    {
      measure: 'Requests in a tick, through the host, 50 agents or 500',
      measured: String(requests),
      plain: '51 or 501',
      target: { text: '1', met: requests === 1 },
    },
    {
      measure: 'Rows written in a quiet tick, 50 agents',
      measured: `${rows} (the tracker itself reports ${small.status?.lastTick?.rowsWritten})`,
      plain: '51',
      target: { text: 'at most 3', met: rows <= 3 },
    },
    {
      measure: 'A tick of 500 agents against one of 50',
      measured: `${whole(tickMs(large))} ms / ${whole(tickMs(small))} ms = ${ratio.toFixed(1)}, ${read} read`,
      target: { text: 'at most 12', met: ratio <= 12 && read === 500 },
    },
    {
      measure: 'Largest stored value, 500 agents',
      measured: `${megabytes(largest)}, of ${megabytes(large.status?.lastTick?.stateBytes)} in all`,
      target: { text: 'not near 2 MB', met: largest <= ROW_LIMIT_BYTES / 2 },
    },
  ];
}
