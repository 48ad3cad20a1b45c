import type { Child, FC } from 'hono/jsx';
import { HOUR, MINUTE } from '../../../domain/duration.ts';
import { withQuery } from '../../../domain/paths.ts';
import { plural } from '../../../domain/text.ts';
import { localTime } from '../../../domain/zone.ts';
import type { Analytics, Figures } from '../../../history/analytics.ts';
import { timeSpent } from '../../../messages/report.ts';
import { CONDITION_LABELS, STEP_LABELS, type Tone, toneOf } from '../labels.ts';
import { Card, Empty } from '../parts/basics.tsx';
import { Bars, Columns, Legend } from '../parts/charts.tsx';
import { FigureTable, Headlines, PeriodHeading, RELAY_COLUMNS } from '../parts/figures.tsx';
import { Layout } from '../parts/layout.tsx';
import { Clock } from '../parts/time.tsx';
import { HISTORY_RANGES, type Range } from '../ranges.ts';

const KINDS: { key: keyof Figures['time']; label: string; tone: Tone }[] = [
  { key: 'workingMs', label: 'Working', tone: 'working' },
  { key: 'stuckMs', label: 'Stuck', tone: 'stuck' },
  { key: 'blockedMs', label: 'Blocked', tone: 'blocked' },
  { key: 'idleMs', label: 'Idle', tone: 'idle' },
  { key: 'restingMs', label: 'At rest', tone: 'info' },
];

function bucketName({ bucket }: Analytics, start: number, timeZone: string): string {
  return localTime(start, timeZone).slice(0, bucket === 'hour' ? undefined : 10);
}

function ticksOf({ buckets, bucket }: Analytics): Child[] {
  const places = [0, Math.floor(buckets.length / 2), buckets.length - 1];
  return places.map((place) => <Clock at={buckets[place]?.start ?? 0} show={bucket === 'hour' ? 'time' : 'day'} />);
}

interface ChartProps {
  analytics: Analytics;
  timeZone: string;
}

const TimeChart: FC<ChartProps> = ({ analytics, timeZone }) => {
  const long = analytics.buckets.some(({ time }) => KINDS.reduce((sum, { key }) => sum + time[key], 0) > HOUR);
  return (
    <Card id="time" title="Where agents' time went" note={`Summed over agents, by ${analytics.bucket}`}>
      <div class="body">
        <Columns
          label="Time working, stuck, blocked, idle and at rest"
          unit={{ size: long ? HOUR : MINUTE, format: (count) => `${count}${long ? 'h' : 'm'}` }}
          ticks={ticksOf(analytics)}
          columns={analytics.buckets.map(({ start, time }) => ({
            title: [
              bucketName(analytics, start, timeZone),
              ...KINDS.map(({ key, label }) => `${label}: ${timeSpent(time[key])}`),
            ].join('\n'),
            parts: KINDS.map(({ key, tone }) => ({ tone, value: time[key] })),
          }))}
        />
        <Legend items={KINDS.map((kind) => ({ ...kind, figure: timeSpent(analytics.totals.time[kind.key]) }))} />
      </div>
    </Card>
  );
};

const IncidentChart: FC<ChartProps> = ({ analytics, timeZone }) => {
  const kindsOf = ({
    incidents,
    alerts,
    undelivered,
  }: Pick<Figures, 'incidents' | 'alerts' | 'undelivered'>): { tone: Tone; label: string; value: number }[] => [
    { tone: 'info', label: 'Nobody was called', value: incidents - alerts - undelivered },
    { tone: 'blocked', label: 'Alert not delivered', value: undelivered },
    { tone: 'stuck', label: 'Reached a person', value: alerts },
  ];
  return (
    <Card id="opened" title="Incidents opened" note={`By ${analytics.bucket}`}>
      <div class="body">
        <Columns
          label="Incidents opened, and how many reached a person"
          unit={{ size: 1, format: String }}
          ticks={ticksOf(analytics)}
          columns={analytics.buckets.map((bucket) => ({
            title: `${bucketName(analytics, bucket.start, timeZone)}\n${plural(bucket.incidents, 'incident')}, ${bucket.alerts} reached a person`,
            parts: kindsOf(bucket),
          }))}
        />
        <Legend items={kindsOf(analytics.totals).map((kind) => ({ ...kind, figure: String(kind.value) }))} />
      </div>
    </Card>
  );
};

const Conditions: FC<Pick<Figures, 'byCondition'>> = ({ byCondition }) => (
  <Card id="conditions" title="Incidents by condition">
    {byCondition.length === 0 ? (
      <Empty title="No incidents in this time" />
    ) : (
      <Bars
        bars={byCondition.map(({ condition, count }) => ({
          label: CONDITION_LABELS[condition],
          tone: toneOf(condition),
          value: count,
          whole: byCondition[0]?.count ?? count,
          figure: String(count),
        }))}
      />
    )}
  </Card>
);

const Ladder: FC<Pick<Figures, 'ladder'>> = ({ ladder }) => (
  <Card id="ladder" title="What worked" note="How often a step was the last before a recovery">
    {ladder.every(({ tried }) => tried === 0) ? (
      <Empty title="No step has been needed" />
    ) : (
      <Bars
        bars={ladder.map(({ step, tried, worked }) => ({
          label: STEP_LABELS[step],
          tone: 'working',
          value: worked,
          whole: tried,
          figure: tried > 0 ? `${worked} of ${tried}` : 'not tried',
        }))}
      />
    )}
  </Card>
);

interface AnalyticsProps extends ChartProps {
  range: Range;
  relay?: string;
  names: Map<string, string>;
}

export const AnalyticsPage: FC<AnalyticsProps> = ({ analytics, timeZone, range, relay, names }) => {
  return (
    <Layout title="Analytics" section="Analytics">
      <PeriodHeading
        title="Analytics"
        path="/analytics"
        ranges={HISTORY_RANGES}
        range={range}
        relay={relay}
        names={names}
      />
      {analytics.relays.length === 0 ? (
        <div class="card">
          <Empty title="Nothing was recorded in this time">Figures appear as soon as the tracker sees an agent.</Empty>
        </div>
      ) : (
        <>
          <Headlines totals={analytics.totals} />
          <div class="halves">
            <TimeChart analytics={analytics} timeZone={timeZone} />
            <IncidentChart analytics={analytics} timeZone={timeZone} />
            <Conditions byCondition={analytics.totals.byCondition} />
            <Ladder ladder={analytics.totals.ladder} />
          </div>
          {!relay && (
            <Card id="relays" title="By relay">
              <FigureTable
                heading="Relay"
                columns={RELAY_COLUMNS}
                rows={analytics.relays.map((figures) => ({
                  name: names.get(figures.relay) ?? figures.relay,
                  href: withQuery('/analytics', { relay: figures.relay, range }),
                  figures,
                }))}
              />
            </Card>
          )}
        </>
      )}
    </Layout>
  );
};
