import type { Child, FC, PropsWithChildren } from 'hono/jsx';
import { DAY, formatDuration, HOUR, MINUTE, SECOND } from '../../../domain/duration.ts';
import { withQuery } from '../../../domain/paths.ts';
import { plural } from '../../../domain/text.ts';
import type { Figures } from '../../../history/analytics.ts';
import { dollars } from '../../../messages/report.ts';
import type { Range } from '../ranges.ts';
import { Name, Segments } from './basics.tsx';

export const NOTHING = '–';

function percent(part: number, whole: number): string {
  return whole > 0 ? `${Math.round((100 * part) / whole)}%` : NOTHING;
}

/** Of the time in which agents had work to do: done and paused count neither way. */
function share({ time }: Figures, kind: 'workingMs' | 'stuckMs'): string {
  return percent(time[kind], time.workingMs + time.idleMs + time.blockedMs + time.stuckMs);
}

function duration(ms: number | null): string {
  return ms === null ? NOTHING : formatDuration(ms);
}

/** Rounded up to the last unit shown, so that "within" is true. */
function atMost(ms: number): string {
  const unit = ms > DAY ? HOUR : ms > HOUR ? MINUTE : SECOND;
  return formatDuration(Math.ceil(ms / unit) * unit);
}

function spend({ model }: Figures): string {
  if (model.unpricedCalls > 0 && model.costUsd === 0) return NOTHING;
  return dollars(model.costUsd);
}

export const Headlines: FC<{ totals: Figures }> = ({ totals }) => {
  const { time, timeToDetect, timeToRecover, model } = totals;
  const spread = ({ p90Ms }: Figures['timeToDetect']): string =>
    p90Ms === null ? 'none yet' : `90% within ${atMost(p90Ms)}`;
  const figures = [
    ['Time working', share(totals, 'workingMs'), time.stuckMs > 0 ? `${share(totals, 'stuckMs')} stuck` : 'none stuck'],
    [
      'Incidents',
      String(totals.incidents),
      `${totals.alerts} reached a person${totals.undelivered > 0 ? `, ${totals.undelivered} undelivered` : ''}`,
    ],
    ['Median to detect', duration(timeToDetect.medianMs), spread(timeToDetect)],
    ['Median to recover', duration(timeToRecover.medianMs), spread(timeToRecover)],
    [
      'False alarms',
      percent(totals.falseAlarms, totals.alerts),
      `${totals.falseAlarms} of ${plural(totals.alerts, 'alert')}`,
    ],
    [
      'Model spend',
      spend(totals),
      plural(model.calls, 'call') + (model.unpricedCalls ? `, ${model.unpricedCalls} unpriced` : ''),
    ],
  ];
  return <FigureCards figures={figures} />;
};

export const FigureCards: FC<{ figures: string[][] }> = ({ figures }) => (
  <dl class="figures" id="figures">
    {figures.map(([label, figure, note]) => (
      <div class="card">
        <dt>{label}</dt>
        <dd>{figure}</dd>
        <dd>{note}</dd>
      </div>
    ))}
  </dl>
);

export const RELAY_COLUMNS: Record<string, (figures: Figures) => string | number> = {
  Working: (figures) => share(figures, 'workingMs'),
  Stuck: (figures) => share(figures, 'stuckMs'),
  Incidents: (figures) => figures.incidents,
  'To detect': (figures) => duration(figures.timeToDetect.medianMs),
  'To recover': (figures) => duration(figures.timeToRecover.medianMs),
  'False alarms': (figures) => percent(figures.falseAlarms, figures.alerts),
  Spend: spend,
};

interface FigureTableProps<Row> {
  heading: string;
  columns: Record<string, (figures: Row) => Child>;
  rows: { name: string; href?: string; figures: Row }[];
}

export function FigureTable<Row>({ heading, columns, rows }: FigureTableProps<Row>): ReturnType<FC> {
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            <th>{heading}</th>
            {Object.keys(columns).map((label) => (
              <th class="number">{label}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, href, figures }) => (
            <tr>
              <td class="name">
                {href ? (
                  <a href={href}>
                    <Name of={name} />
                  </a>
                ) : (
                  <Name of={name} />
                )}
              </td>
              {Object.values(columns).map((figureOf) => (
                <td class="number">{figureOf(figures)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PeriodProps {
  title: string;
  path: string;
  ranges: Range[];
  range: Range;
  relay?: string;
  names: Map<string, string>;
}

export const PeriodHeading: FC<PropsWithChildren<PeriodProps>> = ({
  title,
  path,
  ranges,
  range,
  relay,
  names,
  children,
}) => (
  <div class="heading">
    <div class="row">
      <h1>{title}</h1>
      <span class="soft">{relay ? <Name of={names.get(relay) ?? relay} /> : 'All relays'}</span>
      {children}
      {relay && (
        <a class="link" href={withQuery(path, { range })}>
          Show all relays
        </a>
      )}
    </div>
    <Segments
      label="Time shown"
      links={ranges.map((text) => ({ text, href: withQuery(path, { relay, range: text }), current: text === range }))}
    />
  </div>
);
