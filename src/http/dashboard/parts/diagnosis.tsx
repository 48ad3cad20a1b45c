import type { FC } from 'hono/jsx';
import { CONFIDENT } from '../../../domain/analysis.ts';
import { incidentPath } from '../../../domain/paths.ts';
import { describePlace } from '../../../domain/place.ts';
import type { Usage } from '../../../domain/usage.ts';
import type { AgentDetail, RelayStatus } from '../../../domain/views.ts';
import { forecastWords } from '../../../messages/spending.ts';
import { CONDITION_LABELS, STATE_LABELS, urgencyOf } from '../labels.ts';
import { useViewer } from '../viewer.ts';
import { isUnconfirmed } from './agent-table.tsx';
import { Evidence, Facts } from './basics.tsx';
import { Acknowledge, Escalate, Forget, Message, Remind, Restart, Snooze, Start, Stop } from './controls.tsx';
import { AdminOnly } from './forms.tsx';
import { Ago, NextStep } from './time.tsx';

interface Props {
  agent: AgentDetail;
  relay?: RelayStatus;
}

/** Only what can be done to this agent now is offered. */
const AgentControls: FC<Props> = ({ agent, relay }) => {
  const { can, stopped, incident } = agent;
  const target = { relay: agent.relay, agent: agent.name };
  const running = !stopped && agent.condition !== 'exited';
  if (relay?.error) return <p class="soft small">Its controls return when its relay does.</p>;
  // A session that only sends hooks may have ended without saying so.
  const mayHaveEnded = !running || (relay?.type === 'push' && agent.status !== 'working');
  return (
    <div class="controls" id="controls">
      {incident && <Acknowledge incident={incident} />}
      {running && can.remind && <Message {...target} />}
      {running && can.remind && <Remind {...target} />}
      {!stopped && can.start && <Restart {...target} canResume={can.resume} />}
      {!running && can.start && <Start {...target} />}
      {!stopped && <Snooze {...target} />}
      {!stopped && incident?.state !== 'escalated' && <Escalate {...target} />}
      {!stopped && can.stop && <Stop {...target} canStart={can.start} />}
      {mayHaveEnded && <Forget {...target} />}
    </div>
  );
};

function usageText({ inputTokens, outputTokens, cacheWriteTokens, cacheReadTokens, costUsd }: Usage): string {
  const count = (tokens: number): string => tokens.toLocaleString('en', { notation: 'compact' });
  const cost = costUsd === null ? 'Price not known' : `$${costUsd.toFixed(2)} API-equivalent`;
  const cached = count(cacheWriteTokens + cacheReadTokens);
  return `${cost} · ${count(inputTokens)} tokens in, ${count(outputTokens)} out, ${cached} cached`;
}

function modelView({ analysis, outcome }: NonNullable<AgentDetail['model']>): string {
  if (!analysis) return `Not used (${outcome}), so the rules decided.`;
  return `${CONDITION_LABELS[analysis.condition]}: ${analysis.reason}`;
}

/** What is wrong, how the tracker knows, what it will do, and what a person can do: all that an alert's reader needs. */
export const Diagnosis: FC<Props> = ({ agent, relay }) => {
  const { analysis, incident, model, usage } = agent;
  const { now } = useViewer();
  // Just after a start or a stop, the analysis is still of the process before.
  const current = agent.reason === analysis.reason;
  return (
    <section
      id="diagnosis"
      class={`card verdict tone-${agent.stopped ? 'idle' : urgencyOf(agent.condition, incident)}`}
      aria-label="Diagnosis"
    >
      <div class="body">
        <p class="lede">{agent.reason}</p>
        {current && !agent.pending && <Evidence lines={analysis.evidence} />}
        <Facts
          rows={{
            'Last words': isUnconfirmed(agent) && (
              <span class="lines">{agent.situation.lastMessage ?? 'None were seen.'}</span>
            ),
            Task: agent.task,
            Place: agent.place && <bdi>{describePlace(agent.place)}</bdi>,
            Usage: usage && usageText(usage),
            Forecast: agent.forecasts?.map((forecast) => forecastWords(forecast, now)).join(' '),
            Next: agent.next && (
              <b class="name">
                <NextStep plan={agent.next} />
              </b>
            ),
            Mode: agent.mode === 'observe' && 'Observing only: steps are recorded, and it is never touched.',
            Decision: current && agent.decision.text,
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
        <p class="soft small dotted" hidden={!current}>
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
          <AgentControls agent={agent} relay={relay} />
        </AdminOnly>
      </div>
    </section>
  );
};
