import type { FC } from 'hono/jsx';
import type { Span } from '../../../domain/history.ts';
import { CONDITION_LABELS, toneOf } from '../labels.ts';
import { useViewer } from '../viewer.ts';
import { Empty } from './basics.tsx';
import { Legend, Strip } from './charts.tsx';
import { Clock, roughly } from './time.tsx';

/** Starts at `since`, or at the oldest span if that is later, so that a young agent's few minutes fill the line. */
export const Timeline: FC<{ spans: Span[]; since: number }> = ({ spans, since }) => {
  const { now } = useViewer();
  const stretches = spans
    .map((span) => ({ ...span, from: Math.max(span.from, since), to: span.to ?? now }))
    .filter((span) => span.to > span.from)
    .sort((a, b) => a.from - b.from);
  const from = stretches[0]?.from;
  if (from === undefined) return <Empty title="Nothing was recorded in this time" />;
  const totals = [...Map.groupBy(stretches, (span) => span.condition)]
    .map(([condition, group]) => ({ condition, ms: group.reduce((sum, span) => sum + span.to - span.from, 0) }))
    .sort((a, b) => b.ms - a.ms);
  return (
    <div class="body">
      <Strip
        label="Its conditions over time"
        from={from}
        to={now}
        stretches={stretches.map((span) => ({
          ...span,
          tone: toneOf(span.condition),
          title: `${CONDITION_LABELS[span.condition]} for ${roughly(span.to - span.from)}: ${span.reason}`,
        }))}
      />
      <div class="axis">
        <Clock at={from} />
        <span>now</span>
      </div>
      <Legend
        items={totals.map(({ condition, ms }) => ({
          tone: toneOf(condition),
          label: CONDITION_LABELS[condition],
          figure: roughly(ms),
        }))}
      />
    </div>
  );
};
