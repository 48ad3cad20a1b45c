import type { Child, FC } from 'hono/jsx';
import type { ActionRecord, DeliveryRecord, EventRecord } from '../../../domain/history.ts';
import type { Recovery } from '../../../domain/views.ts';
import { ACTION_LABELS, ALERT_LABELS, CONDITION_LABELS, outcomeTone } from '../labels.ts';
import { Badge, Card, Empty, Folded } from './basics.tsx';
import { Ago } from './time.tsx';

interface Entry {
  id: string;
  at: number;
  title: string;
  by?: string;
  outcome?: string;
  notes?: (string | false | undefined)[];
  extra?: Child;
}

function ofAction(action: ActionRecord): Entry {
  const { id, at, by, outcome, reason, detail, text, type } = action;
  const extra = text && <Folded label={type === 'restart' ? 'Handoff' : 'Message'} text={text} />;
  return { id: `action/${id}`, at, title: ACTION_LABELS[type], by, outcome, notes: [reason, detail], extra };
}

function ofDelivery({ id, at, channel, event, outcome, attempts, error }: DeliveryRecord): Entry {
  const notes = [attempts > 1 && `${attempts} attempts`, error];
  return { id: `delivery/${id}`, at, title: `${ALERT_LABELS[event] ?? event} to ${channel}`, outcome, notes };
}

function ofRecovery(recovery: Recovery): Entry {
  const { id, at, by, outcome, strategy, attempt, trigger, detail, handoff } = recovery;
  return {
    id: `recovery/${id}`,
    at,
    title: strategy === 'fresh' ? 'Fresh start' : 'Resumed',
    by,
    outcome,
    notes: [`Attempt ${attempt}`, CONDITION_LABELS[trigger], detail],
    extra: handoff && <Folded label="Handoff" text={handoff} />,
  };
}

const Entries: FC<{ entries: Entry[] }> = ({ entries }) => (
  <ol class="items">
    {entries
      .toSorted((a, b) => b.at - a.at)
      .map(({ id, at, title, by, outcome, notes = [], extra }) => (
        <li id={id}>
          <div class="between">
            <span class="row">
              <span>{title}</span>
              {outcome && <Badge tone={outcomeTone(outcome)}>{outcome}</Badge>}
            </span>
            <span class="soft small">
              <Ago at={at} />
            </span>
          </div>
          <p class="soft small dotted">
            {[by && by !== 'tracker' && `By ${by}`, ...notes].map((note) => note && <span>{note}</span>)}
          </p>
          {extra}
        </li>
      ))}
  </ol>
);

export const Activity: FC<{ actions: ActionRecord[]; events: EventRecord[]; deliveries?: DeliveryRecord[] }> = (
  props,
) => {
  const entries = [
    ...props.actions.map(ofAction),
    ...(props.deliveries ?? []).map(ofDelivery),
    ...props.events.map(({ id, at, by, text }) => ({ id: `event/${id}`, at, by, title: text })),
  ];
  return (
    <Card id="activity" title="Activity">
      {entries.length === 0 ? (
        <Empty title="Nothing has been done">Reminders, restarts and who asked for them are listed here.</Empty>
      ) : (
        <Entries entries={entries} />
      )}
    </Card>
  );
};

export const Recoveries: FC<{ recoveries: Recovery[] }> = ({ recoveries }) =>
  recoveries.length === 0 ? null : (
    <Card id="recoveries" title="Recoveries">
      <Entries entries={recoveries.map(ofRecovery)} />
    </Card>
  );
