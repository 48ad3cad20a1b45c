import type { Child, FC, PropsWithChildren } from 'hono/jsx';
import type { IncidentCondition } from '../../../domain/incident.ts';
import { describePlace, type Place } from '../../../domain/place.ts';
import { clip, oneLine } from '../../../domain/text.ts';
import { CONDITION_LABELS, type Tone, toneOf } from '../labels.ts';

const LONGEST_NAME = 80;

/** An `id` lets a refresh find the same card again when others come and go around it. */
export const Card: FC<PropsWithChildren<{ id: string; title: Child; note?: Child }>> = (props) => (
  <section class="card" id={props.id}>
    <header>
      <h2 class="row">{props.title}</h2>
      {props.note && <div>{props.note}</div>}
    </header>
    {props.children}
  </section>
);

export const Empty: FC<PropsWithChildren<{ title: string; example?: string }>> = ({ title, example, children }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p>{children}</p>}
    {example && <pre>{example}</pre>}
  </div>
);

export const Warnings: FC<{ warnings: string[] }> = ({ warnings }) => (
  <>
    {warnings.map((warning, index) => (
      <p id={`warning-${index}`} class="notice tone-blocked">
        {warning}
      </p>
    ))}
  </>
);

export const Badge: FC<PropsWithChildren<{ tone: Tone }>> = ({ tone, children }) => (
  <span class={`badge tone-${tone}`}>{children}</span>
);

export const ConditionBadge: FC<{ condition: IncidentCondition }> = ({ condition }) => (
  <Badge tone={toneOf(condition)}>{CONDITION_LABELS[condition]}</Badge>
);

/** A name that someone else chose, kept from reordering the text around it. */
export const Name: FC<{ of: string }> = ({ of }) => <bdi>{clip(oneLine(of), LONGEST_NAME) || '(no name)'}</bdi>;

export const Where: FC<{ place?: Place }> = ({ place }) =>
  place ? (
    <p class="soft small">
      <bdi>{describePlace(place)}</bdi>
    </p>
  ) : null;

/** Rows with no value are left out. */
export const Facts: FC<{ rows: Record<string, Child> }> = ({ rows }) => (
  <dl class="facts">
    {Object.entries(rows)
      .filter(([, value]) => value)
      .map(([label, value]) => (
        <>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </>
      ))}
  </dl>
);

export const Evidence: FC<{ lines: string[] }> = ({ lines }) =>
  lines.length === 0 ? null : (
    <ul class="evidence">
      {lines.map((line) => (
        <li>{line}</li>
      ))}
    </ul>
  );

export const Folded: FC<{ label: string; text: string }> = ({ label, text }) => (
  <details>
    <summary>{label}</summary>
    <pre>{text}</pre>
  </details>
);

export const Segments: FC<{ label: string; links: { text: string; href: string; current: boolean }[] }> = (props) => (
  <nav class="segments" aria-label={props.label}>
    {props.links.map(({ text, href, current }) => (
      <a href={href} aria-current={current ? 'true' : undefined}>
        {text}
      </a>
    ))}
  </nav>
);

interface SelectProps {
  label: string;
  name: string;
  /** Pairs of value and text. */
  options: [string, string][];
  value?: string;
  /** The text of a first choice that stands for no value. */
  blank?: string;
}

export const Select: FC<SelectProps> = ({ label, name, options, value, blank }) => (
  <label>
    {label}
    <select name={name}>
      {blank && <option value="">{blank}</option>}
      {options.map(([key, text]) => (
        <option value={key} selected={key === value}>
          {text}
        </option>
      ))}
    </select>
  </label>
);
