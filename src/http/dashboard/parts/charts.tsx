import type { Child, FC } from 'hono/jsx';
import type { Tone } from '../labels.ts';

// Charts are stretched to their box, so their words are HTML beside them and stay readable at any width.
const SIZE = 1000;

interface Part {
  tone: Tone;
  value: number;
}

function scaled(value: number, whole: number): number {
  return whole > 0 ? Math.round((value / whole) * SIZE * 10) / 10 : 0;
}

function total(parts: Part[]): number {
  return parts.reduce((sum, part) => sum + part.value, 0);
}

const Canvas: FC<{ class: string; label: string; children: Child }> = (props) => (
  <svg
    class={props.class}
    viewBox={`0 0 ${SIZE} ${SIZE}`}
    preserveAspectRatio="none"
    role="img"
    aria-label={props.label}
  >
    {props.children}
  </svg>
);

export const Legend: FC<{ items: { tone: Tone; label: string; figure?: string }[] }> = ({ items }) => (
  <ul class="legend">
    {items.map(({ tone, label, figure }) => (
      <li class={`tone-${tone}`}>
        <span class="dot" />
        {label} {figure && <b>{figure}</b>}
      </li>
    ))}
  </ul>
);

/** Stretches along one line, which runs from `from` to `to`. */
export const Strip: FC<{
  label: string;
  from: number;
  to: number;
  stretches: { tone: Tone; from: number; to: number; title: string }[];
}> = ({ label, from, to, stretches }) => (
  <Canvas class="strip" label={label}>
    <rect class="track" width={SIZE} height={SIZE} />
    {stretches.map((stretch) => (
      <rect
        class={`mark tone-${stretch.tone}`}
        x={scaled(stretch.from - from, to - from)}
        width={Math.max(1, scaled(stretch.to - stretch.from, to - from))}
        height={SIZE}
      >
        <title>{stretch.title}</title>
      </rect>
    ))}
  </Canvas>
);

const Meter: FC<{ part: Part; whole: number; label: string }> = ({ part, whole, label }) => (
  <Canvas class="meter" label={label}>
    <rect class="track" width={SIZE} height={SIZE} />
    <rect class={`mark tone-${part.tone}`} width={scaled(part.value, whole)} height={SIZE} />
  </Canvas>
);

export const Bars: FC<{ bars: (Part & { label: string; whole: number; figure: string })[] }> = ({ bars }) => (
  <div class="body bars">
    {bars.map((bar) => (
      <>
        <span>{bar.label}</span>
        <Meter part={bar} whole={bar.whole} label={`${bar.label}: ${bar.figure}`} />
        <span class="number soft">{bar.figure}</span>
      </>
    ))}
  </div>
);

/** The least of 2, 4, 6, 8, 10, 20 and so on that is not below `value`, so that the middle line is a whole number. */
function ceiling(value: number): number {
  const step = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(value)) - 1);
  const fine = step > 2 && value <= step * 2.5 ? step / 2 : step;
  return Math.max(2, Math.ceil(value / fine) * fine);
}

interface ColumnsProps {
  label: string;
  columns: { title: string; parts: Part[] }[];
  /** What the values are measured in, and how the axis writes a number of them. */
  unit: { size: number; format(count: number): string };
  /** Spread evenly under the columns. */
  ticks: Child[];
}

export const Columns: FC<ColumnsProps> = ({ label, columns, unit, ticks }) => {
  const top = ceiling(Math.max(...columns.map((column) => total(column.parts))) / unit.size);
  const slot = SIZE / columns.length;
  const height = (value: number): number => scaled(value, top * unit.size);
  return (
    <div class="plot">
      <div class="axis up" aria-hidden="true">
        {[top, top / 2, 0].map((count) => (
          <span>{unit.format(count)}</span>
        ))}
      </div>
      <Canvas class="columns" label={label}>
        {[0, SIZE / 2, SIZE].map((y) => (
          <line x2={SIZE} y1={y} y2={y} vector-effect="non-scaling-stroke" />
        ))}
        {columns.map(({ title, parts }, index) => (
          <g>
            <title>{title}</title>
            {parts.map(
              (part, place) =>
                part.value > 0 && (
                  <rect
                    class={`mark tone-${part.tone}`}
                    x={((index + 0.14) * slot).toFixed(1)}
                    width={(0.72 * slot).toFixed(1)}
                    y={(SIZE - height(total(parts.slice(0, place + 1)))).toFixed(1)}
                    height={height(part.value)}
                  />
                ),
            )}
          </g>
        ))}
      </Canvas>
      <div class="axis">{ticks}</div>
    </div>
  );
};
