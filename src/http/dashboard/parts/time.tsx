import type { FC } from 'hono/jsx';
import { formatDuration, MINUTE, SECOND } from '../../../domain/duration.ts';
import type { Plan } from '../../../domain/views.ts';
import { STEP_LABELS } from '../labels.ts';
import { useViewer } from '../viewer.ts';

/** Seconds are dropped after the first minutes, so that a page at rest does not flicker. */
export function roughly(ms: number): string {
  return formatDuration(ms < 2 * MINUTE ? ms : ms - (ms % MINUTE));
}

function iso(at: number): string {
  return new Date(at).toJSON() ?? '';
}

/** How long it has been: "12m". */
export const Since: FC<{ at: number }> = ({ at }) => <time datetime={iso(at)}>{roughly(useViewer().now - at)}</time>;

export const Ago: FC<{ at: number }> = ({ at }) => {
  const gap = useViewer().now - at;
  return <time datetime={iso(at)}>{gap < SECOND ? 'just now' : `${roughly(gap)} ago`}</time>;
};

export const Ahead: FC<{ at: number }> = ({ at }) => {
  const gap = at - useViewer().now;
  return <time datetime={iso(at)}>{gap < SECOND ? 'now' : `in ${roughly(gap)}`}</time>;
};

/** A moment in UTC, which the script turns into the reader's own time. */
export const Clock: FC<{ at: number; show?: 'time' | 'day' | 'full' | 'exact' }> = ({ at, show = 'full' }) => {
  const [day, time] = [iso(at).slice(0, 10), `${iso(at).slice(11, 16)} UTC`];
  return (
    <time datetime={iso(at)} data-clock={show}>
      {{ time, day, full: `${day} ${time}`, exact: `${day} ${iso(at).slice(11, 19)} UTC` }[show]}
    </time>
  );
};

export const NextStep: FC<{ plan: Plan }> = ({ plan }) => (
  <>
    {STEP_LABELS[plan.step]} <Ahead at={plan.at} />
  </>
);
