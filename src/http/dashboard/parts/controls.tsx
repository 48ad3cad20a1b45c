import type { FC } from 'hono/jsx';
import type { Incident } from '../../../domain/incident.ts';
import { segment } from '../../../domain/paths.ts';
import { LONGEST_NOTE } from '../../../operations/requests.ts';
import { Name, Select } from './basics.tsx';
import { ActionButton, ActionDialog } from './forms.tsx';

export const SILENCE_LENGTHS: [string, string][] = [
  ['30m', '30 minutes'],
  ['1h', '1 hour'],
  ['4h', '4 hours'],
  ['12h', '12 hours'],
  ['1d', '1 day'],
  ['7d', '1 week'],
];

interface Target {
  relay: string;
  agent: string;
}

function dialogId(action: string, relay: string, subject = ''): string {
  return `${action}/${relay}/${segment(subject)}`;
}

function command(
  type: string,
  { relay, agent }: Target,
): { id: string; action: string; fields: Record<string, string> } {
  return { id: dialogId(type, relay, agent), action: 'command', fields: { type, relay, agent } };
}

const Question: FC<{ verb: string; of: string }> = ({ verb, of }) => (
  <>
    {verb} <Name of={of} />?
  </>
);

export const Reason: FC = () => (
  <label>
    Reason (optional)
    <input name="reason" maxlength={LONGEST_NOTE} autocomplete="off" />
  </label>
);

/** It has no `maxlength`, which would cut a pasted text without a word. */
export const Message: FC<Target> = (target) => (
  <ActionDialog
    {...command('message', target)}
    label="Message"
    title={
      <>
        Message <Name of={target.agent} />
      </>
    }
    confirm="Send message"
  >
    <label>
      Your words, sent exactly as written
      <textarea name="text" rows={5} required autofocus />
    </label>
  </ActionDialog>
);

export const Remind: FC<Target> = (target) => (
  <ActionDialog
    {...command('remind', target)}
    label="Remind"
    title={<Question verb="Remind" of={target.agent} />}
    confirm="Send reminder"
  >
    <p class="soft">The tracker writes it. Nothing is typed while a dialog, a draft or a person is at its terminal.</p>
  </ActionDialog>
);

export const Restart: FC<Target & { canResume: boolean }> = ({ canResume, ...target }) => (
  <ActionDialog
    {...command('restart', target)}
    label="Restart"
    title={<Question verb="Restart" of={target.agent} />}
    confirm="Restart now"
    danger
  >
    <p class="soft">Its last output and a handoff are saved, then it is stopped and started again.</p>
    {canResume ? (
      <Select
        label="How"
        name="strategy"
        blank="Let the tracker choose"
        options={[
          ['resume', 'Resume its conversation'],
          ['fresh', 'Start fresh, with a handoff'],
        ]}
      />
    ) : (
      <p>Its conversation cannot be resumed, so it starts fresh, with the handoff.</p>
    )}
    <Reason />
  </ActionDialog>
);

export const Stop: FC<Target & { canStart: boolean }> = ({ canStart, ...target }) => (
  <ActionDialog
    {...command('stop', target)}
    label="Stop"
    title={<Question verb="Stop" of={target.agent} />}
    confirm="Stop now"
    danger
  >
    <p class="soft">It stays stopped, and raises nothing, until someone starts it.</p>
    {!canStart && (
      <p class="notice tone-stuck">The tracker cannot start it again. You would have to do so on its machine.</p>
    )}
  </ActionDialog>
);

export const Start: FC<Target> = (target) => (
  <ActionButton action="command" fields={{ type: 'start', ...target }}>
    Start
  </ActionButton>
);

export const Forget: FC<Target> = (target) => (
  <ActionDialog
    {...command('forget', target)}
    action="forget"
    label="Forget"
    title={<Question verb="Forget" of={target.agent} />}
    confirm="Forget it"
    danger
  >
    <p class="soft">It leaves the fleet, and cannot be started from here. Its history is kept.</p>
  </ActionDialog>
);

export const Escalate: FC<Target> = (target) => (
  <ActionDialog
    {...command('escalate', target)}
    label="Escalate"
    title={<Question verb="Alert a person about" of={target.agent} />}
    confirm="Send alert"
  >
    <Reason />
  </ActionDialog>
);

export const Acknowledge: FC<{ incident: Incident }> = ({ incident }) =>
  incident.state === 'escalated' ? (
    <ActionButton action="acknowledge" fields={{ incident: incident.id }} primary>
      Acknowledge
    </ActionButton>
  ) : null;

/** Silences one agent, or one condition on a whole relay. */
export const Snooze: FC<{ relay: string; agent?: string; condition?: string }> = (match) => (
  <ActionDialog
    id={dialogId(`snooze-${match.condition ?? ''}`, match.relay, match.agent)}
    action="silence"
    fields={{ relay: match.relay, agent: match.agent, condition: match.condition }}
    label="Snooze"
    title={<Question verb="Snooze" of={match.agent ?? `this cause on ${match.relay}`} />}
    confirm="Snooze now"
  >
    <p class="soft">Alerts, reminders and restarts are held back until the time is up.</p>
    <Select label="For" name="duration" options={SILENCE_LENGTHS} value="1h" />
    <Reason />
  </ActionDialog>
);

export const SnoozeIncident: FC<{ incident: Incident }> = ({ incident: { relay, agent, condition } }) =>
  agent === null ? <Snooze relay={relay} condition={condition} /> : <Snooze relay={relay} agent={agent} />;

export const Close: FC<{ incident: Incident }> = ({ incident }) => (
  <ActionDialog
    id={dialogId('close', incident.relay, incident.id)}
    action="close"
    fields={{ incident: incident.id }}
    label="Close"
    title="Close this incident?"
    confirm="Close incident"
  >
    <p class="soft">Its alerts are resolved. An incident closes by itself once work has resumed.</p>
  </ActionDialog>
);

export const FalseAlarm: FC<{ incident: Incident }> = ({ incident }) => (
  <ActionButton action="false-alarm" fields={{ incident: incident.id, falseAlarm: String(!incident.falseAlarm) }}>
    {incident.falseAlarm ? 'Not a false alarm' : 'Mark as false alarm'}
  </ActionButton>
);
