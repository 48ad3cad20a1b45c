import type { FC } from 'hono/jsx';
import { formatDuration } from '../../../domain/duration.ts';
import { plural } from '../../../domain/text.ts';
import type { Analytics, Figures } from '../../../history/analytics.ts';
import { Name } from './basics.tsx';
import { roughly } from './time.tsx';

const NOTHING = '–';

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

function spend({ model }: Figures): string {
  if (model.unpricedCalls > 0 && model.costUsd === 0) return NOTHING;
  return model.costUsd > 0 && model.costUsd < 0.005 ? '<$0.01' : `$${model.costUsd.toFixed(2)}`;
}

export const Headlines: FC<{ totals: Figures }> = ({ totals }) => {
  const { time, timeToDetect, timeToRecover, model } = totals;
  const spread = ({ p90Ms }: Figures['timeToDetect']): string =>
    p90Ms === null ? 'none yet' : `90% within ${roughly(p90Ms)}`;
  const figures = [
    ['Time working', share(totals, 'workingMs'), time.stuckMs > 0 ? `${share(totals, 'stuckMs')} stuck` : 'none stuck'],
    ['Incidents', String(totals.incidents), `${totals.alerts} reached a person`],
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
  return (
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
};

const COLUMNS: Record<string, (figures: Figures) => string | number> = {
  Working: (figures) => share(figures, 'workingMs'),
  Stuck: (figures) => share(figures, 'stuckMs'),
  Incidents: (figures) => figures.incidents,
  'To detect': (figures) => duration(figures.timeToDetect.medianMs),
  'To recover': (figures) => duration(figures.timeToRecover.medianMs),
  'False alarms': (figures) => percent(figures.falseAlarms, figures.alerts),
  Spend: spend,
};

export const RelayFigures: FC<{
  relays: Analytics['relays'];
  names: Map<string, string>;
  link(relay: string): string;
}> = (props) => (
  <div class="scrolls">
    <table>
      <thead>
        <tr>
          <th>Relay</th>
          {Object.keys(COLUMNS).map((label) => (
            <th class="number">{label}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {props.relays.map((figures) => (
          <tr>
            <td>
              <a class="name" href={props.link(figures.relay)}>
                <Name of={props.names.get(figures.relay) ?? figures.relay} />
              </a>
            </td>
            {Object.values(COLUMNS).map((figureOf) => (
              <td class="number">{figureOf(figures)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);
