import type { FC } from 'hono/jsx';
import type { Silence } from '../../../domain/incident.ts';
import { CONDITION_LABELS } from '../labels.ts';
import { Card, ConditionBadge, Empty, Name, Select } from '../parts/basics.tsx';
import { Reason, SILENCE_LENGTHS } from '../parts/controls.tsx';
import { ActionButton, ActionForm, AdminOnly } from '../parts/forms.tsx';
import { Layout } from '../parts/layout.tsx';
import { Ago, Ahead } from '../parts/time.tsx';
import { REFRESH_INTERVAL } from '../refresh.ts';

const SilenceRow: FC<{ silence: Silence }> = ({ silence }) => (
  <li id={`silence/${silence.id}`} class="call tone-idle">
    <div>
      <div class="row">
        <span class="name">
          <Name of={silence.agent ?? 'Every agent'} />
        </span>
        {silence.condition && <ConditionBadge condition={silence.condition} />}
        <span class="soft small">on {silence.relay ?? 'every relay'}</span>
      </div>
      {silence.reason && <p>{silence.reason}</p>}
      <p class="soft small dotted">
        <span>
          Ends <Ahead at={silence.expiresAt} />
        </span>
        <span>
          Set by {silence.createdBy} <Ago at={silence.createdAt} />
        </span>
      </p>
    </div>
    <AdminOnly>
      <div class="controls">
        <ActionButton action="unsilence" fields={{ silence: silence.id }}>
          End now
        </ActionButton>
      </div>
    </AdminOnly>
  </li>
);

export const SilencesPage: FC<{ silences: Silence[]; relays: [string, string][] }> = ({ silences, relays }) => (
  <Layout title="Silences" section="Silences" refreshMs={REFRESH_INTERVAL}>
    <h1>Silences</h1>
    <Card id="active" title="In force" note="A silence holds back reminders and restarts as well as alerts">
      {silences.length === 0 ? (
        <Empty title="Nothing is silenced">Snooze an agent while you work on it, or a relay during maintenance.</Empty>
      ) : (
        <ul>
          {silences.map((silence) => (
            <SilenceRow silence={silence} />
          ))}
        </ul>
      )}
    </Card>
    <AdminOnly>
      <Card id="new" title="New silence">
        <ActionForm action="silence" class="body fields">
          <Select label="Relay" name="relay" blank="Every relay" options={relays} />
          <label>
            Agent
            <input name="agent" placeholder="Any, or Test*" autocomplete="off" />
          </label>
          <Select label="Condition" name="condition" blank="Any" options={Object.entries(CONDITION_LABELS)} />
          <Select label="For" name="duration" options={SILENCE_LENGTHS} value="1h" />
          <Reason />
          <button type="submit" class="primary">
            Silence
          </button>
        </ActionForm>
      </Card>
    </AdminOnly>
  </Layout>
);
