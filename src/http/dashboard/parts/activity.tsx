import type { Child, FC } from 'hono/jsx';
import type { ActionRecord, DeliveryRecord, EventRecord } from '../../../domain/history.ts';
import { clip } from '../../../domain/text.ts';
import type { Recovery } from '../../../domain/views.ts';
import { ACTION_LABELS, ALERT_LABELS, CONDITION_LABELS, outcomeTone } from '../labels.ts';
import { Badge, Card, Empty, Folded, Name } from './basics.tsx';
import { Ago, Clock } from './time.tsx';

const LONGEST_TITLE = 160;

interface Entry {
  id: string;
  at: number;
  title: string;
  agent?: string | null;
  by?: string;
  outcome?: string;
  notes?: (string | false | undefined)[];
  extra?: Child;
}

function ofAction(action: ActionRecord): Entry {
  const { id, at, agent, by, outcome, reason, detail, text, type } = action;
  // A notice is whatever the tracker tells an agent other than a reminder, so only its reason says which.
  const isHandoff = type === 'notice' && reason.startsWith('the handoff');
  const title = isHandoff ? 'Handoff' : type === 'notice' ? 'Notice' : ACTION_LABELS[type];
  const label = isHandoff || type === 'restart' || type === 'start' ? 'Handoff' : 'Message';
  const entry = { id: `action/${id}`, at, title, agent, by, outcome };
  // An answer's reason is the dialog that it answers.
  if (type === 'answer') return { ...entry, notes: [text, detail], extra: <Folded label="Dialog" text={reason} /> };
  return { ...entry, notes: [reason, detail], extra: text && <Folded label={label} text={text} /> };
}

function ofEvent({ id, at, agent, by, type, text }: EventRecord): Entry {
  const title = type === 'last_output' ? 'Last output saved' : clip(text.split('\n', 1)[0] ?? '', LONGEST_TITLE);
  return { id: `event/${id}`, at, title, agent, by, extra: title !== text && <Folded label="All of it" text={text} /> };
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

const Entries: FC<{ entries: Entry[]; about?: string | null }> = ({ entries, about }) => (
  <ol class="items">
    {entries
      .toSorted((a, b) => b.at - a.at)
      .map(({ id, at, title, agent, by, outcome, notes = [], extra }) => (
        <li id={id}>
          <div class="between">
            <span class="row">
              <span>{title}</span>
              {agent && agent !== about && (
                <b class="name">
                  <Name of={agent} />
                </b>
              )}
              {outcome && <Badge tone={outcomeTone(outcome)}>{outcome}</Badge>}
            </span>
            <span class="soft small">
              <Ago at={at} />
            </span>
          </div>
          <p class="soft small dotted">
            <span>
              <Clock at={at} show="exact" />
            </span>
            {[by && by !== 'tracker' && `By ${by}`, ...notes].map((note) => note && <span>{note}</span>)}
          </p>
          {extra}
        </li>
      ))}
  </ol>
);

interface ActivityProps {
  actions: ActionRecord[];
  events: EventRecord[];
  deliveries?: DeliveryRecord[];
  /** The page's own agent. Any other is named. */
  about: string | null;
}

export const Activity: FC<ActivityProps> = (props) => {
  const entries = [
    ...props.actions.map(ofAction),
    ...(props.deliveries ?? []).map(ofDelivery),
    ...props.events.map(ofEvent),
  ];
  return (
    <Card id="activity" title="Activity">
      {entries.length === 0 ? (
        <Empty title="Nothing has been done">Reminders, restarts and who asked for them are listed here.</Empty>
      ) : (
        <Entries entries={entries} about={props.about} />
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
