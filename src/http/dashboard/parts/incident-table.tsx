import type { FC } from 'hono/jsx';
import type { Incident } from '../../../domain/incident.ts';
import { incidentPath } from '../../../domain/paths.ts';
import { RESOLUTION_LABELS, STATE_LABELS, subjectOf } from '../labels.ts';
import { useViewer } from '../viewer.ts';
import { ConditionBadge, Name } from './basics.tsx';
import { Clock, roughly } from './time.tsx';

export const IncidentState: FC<{ incident: Incident }> = ({ incident: { state, resolution, falseAlarm } }) => (
  <span class="row">
    {state === 'resolved' ? (
      <span class="soft">{resolution ? RESOLUTION_LABELS[resolution] : STATE_LABELS.resolved}</span>
    ) : (
      <b class={state === 'escalated' ? 'name urgent' : 'name'}>{STATE_LABELS[state]}</b>
    )}
    {falseAlarm && <span class="tag">false alarm</span>}
  </span>
);

export const Lasted: FC<{ incident: Incident }> = ({ incident }) => {
  const { now } = useViewer();
  return <>{roughly((incident.resolvedAt ?? now) - incident.since)}</>;
};

export const IncidentTable: FC<{ incidents: Incident[]; relayNames: Map<string, string> }> = ({
  incidents,
  relayNames,
}) => (
  <table class="folds">
    <thead>
      <tr>
        <th class="w-l">Who</th>
        <th class="w-m">Condition</th>
        <th>Reason</th>
        <th class="w-t">Opened</th>
        <th class="w-s">For</th>
        <th class="w-t">State</th>
      </tr>
    </thead>
    <tbody>
      {incidents.map((incident) => (
        <tr id={`incident/${incident.id}`}>
          <td>
            <div class="row">
              <a class="name" href={incidentPath(incident.id)}>
                <Name of={subjectOf(incident, relayNames.get(incident.relay))} />
              </a>
              {incident.agents.length > 0 && (
                <span class="soft small">
                  <Name of={relayNames.get(incident.relay) ?? incident.relay} />
                </span>
              )}
            </div>
          </td>
          <td>
            <ConditionBadge condition={incident.condition} />
          </td>
          <td class="whole">
            <div class="clamp">{incident.reason}</div>
          </td>
          <td class="soft small">
            <Clock at={incident.openedAt} />
          </td>
          <td class="soft small lasted">
            <Lasted incident={incident} />
          </td>
          <td class="small last">
            <IncidentState incident={incident} />
          </td>
        </tr>
      ))}
    </tbody>
  </table>
);
