import type { FC } from 'hono/jsx';
import { CONFIDENT } from '../../../domain/analysis.ts';
import { incidentPath } from '../../../domain/paths.ts';
import type { AgentDetail } from '../../../domain/views.ts';
import { CONDITION_LABELS, STATE_LABELS, urgencyOf } from '../labels.ts';
import { Evidence, Facts } from './basics.tsx';
import { Acknowledge, Escalate, Remind, Restart, Snooze, Start, Stop } from './controls.tsx';
import { AdminOnly } from './forms.tsx';
import { Ago, NextStep } from './time.tsx';

/** Only what can be done to this agent now is offered. */
const AgentControls: FC<{ agent: AgentDetail }> = ({ agent }) => {
  const { can, stopped, incident } = agent;
  const target = { relay: agent.relay, agent: agent.name };
  const running = !stopped && agent.condition !== 'exited';
  return (
    <div class="controls" id="controls">
      {incident && <Acknowledge incident={incident} />}
      {running && can.remind && <Remind {...target} />}
      {!stopped && can.start && <Restart {...target} />}
      {!running && can.start && <Start {...target} />}
      {!stopped && <Snooze {...target} />}
      {!stopped && incident?.state !== 'escalated' && <Escalate {...target} />}
      {!stopped && can.stop && <Stop {...target} />}
    </div>
  );
};

function modelView({ analysis, outcome }: NonNullable<AgentDetail['model']>): string {
  if (!analysis) return `Not used (${outcome}), so the rules decided.`;
  return `${CONDITION_LABELS[analysis.condition]}: ${analysis.reason}`;
}

/** What is wrong, how the tracker knows, what it will do, and what a person can do: all that an alert's reader needs. */
export const Diagnosis: FC<{ agent: AgentDetail }> = ({ agent }) => {
  const { analysis, incident, model } = agent;
  return (
    <section
      id="diagnosis"
      class={`card verdict tone-${agent.stopped ? 'idle' : urgencyOf(agent.condition, incident)}`}
      aria-label="Diagnosis"
    >
      <div class="body">
        <p class="lede">{analysis.reason}</p>
        <Evidence lines={analysis.evidence} />
        <Facts
          rows={{
            Task: agent.task,
            Next: agent.next && (
              <b class="name">
                <NextStep plan={agent.next} />
              </b>
            ),
            Mode: agent.mode === 'observe' && 'Observing only: steps are recorded, and it is never touched.',
            Decision: agent.decision.text,
            Incident: incident && (
              <a class="link" href={incidentPath(incident.id)}>
                {STATE_LABELS[incident.state]}
                {incident.acknowledgedBy && ` by ${incident.acknowledgedBy}`}{' '}
                <Ago at={incident.acknowledgedAt ?? incident.escalatedAt ?? incident.openedAt} />
              </a>
            ),
            Model: model && (
              <>
                {modelView(model)}{' '}
                <span class="soft">
                  <Ago at={model.at} />
                </span>
              </>
            ),
          }}
        />
        <p class="soft small dotted">
          <span>
            {Math.round(analysis.confidence)}% sure
            {analysis.confidence < CONFIDENT && ', too little to interrupt or restart'}
          </span>
          {!analysis.safeToType && <span>Not safe to type into</span>}
          {agent.lastProgressAt && (
            <span>
              Last progress <Ago at={agent.lastProgressAt} />
            </span>
          )}
        </p>
        <AdminOnly>
          <AgentControls agent={agent} />
        </AdminOnly>
      </div>
    </section>
  );
};
