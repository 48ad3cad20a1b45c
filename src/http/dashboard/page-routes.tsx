import { Hono } from 'hono';
import { checkPlan } from '../../check/plan.ts';
import { loadConfig } from '../../config/load.ts';
import type { Silence } from '../../domain/incident.ts';
import type { RelayStatus } from '../../domain/views.ts';
import type { Env } from '../../env.ts';
import { enabledChannels } from '../../notify/index.ts';
import { createOperations } from '../../operations/index.ts';
import { noSuchRelay, relayEntries } from '../../operations/relays.ts';
import { attempt } from '../../operations/stored.ts';
import type { AppEnv } from '../auth.ts';
import { filled } from '../body.ts';
import { requireSession } from './guards.ts';
import { incidentQueryOf } from './incident-filters.ts';
import { AgentPage } from './pages/agent.tsx';
import { FleetPage } from './pages/fleet.tsx';
import { IncidentPage } from './pages/incident.tsx';
import { IncidentsPage } from './pages/incidents.tsx';
import { RelayPage } from './pages/relay.tsx';
import { SilencesPage } from './pages/silences.tsx';
import { RANGES, rangeAmong, TIMELINE_RANGES } from './ranges.ts';
import { render } from './render.tsx';
import { zoneOf } from './zone.ts';

/** Pairs of id and name. */
export async function relayNames(env: Env, only?: string): Promise<[string, string][]> {
  return (await relayEntries(env, only)).entries.map(({ id, relay }) => [id, relay?.name ?? id]);
}

/** An agent says whether it is silenced, so these are read only for an incident that is a relay's own. */
async function silencesFor(env: Env, relays: RelayStatus[]): Promise<Silence[]> {
  if (!relays.some(({ incidents }) => incidents.some(({ agents }) => agents.length === 0))) return [];
  return (await attempt(createOperations(env).silences())).value ?? [];
}

export const pageRoutes = new Hono<AppEnv>()
  .get('/', requireSession, async (c) => {
    const status = await createOperations(c.env).status();
    const [silences, limits] = await Promise.all([
      silencesFor(c.env, status.relays),
      checkPlan(c.env, status.relays, Date.now()),
    ]);
    return render(
      c,
      <FleetPage
        {...status}
        limits={limits.map(({ detail }) => detail)}
        silences={silences}
        alerting={enabledChannels(loadConfig(c.env)).length > 0}
      />,
    );
  })

  .get('/relays/:relay', requireSession, async (c) => {
    const id = c.req.param('relay');
    const operations = createOperations(c.env);
    // When the lessons cannot be had, the status says why.
    const [{ relays, warnings }, lessons] = await Promise.all([
      operations.status(id),
      operations.lessons(id).catch(() => undefined),
    ]);
    if (!relays[0]) throw noSuchRelay(id, warnings);
    return render(c, <RelayPage relay={relays[0]} silences={await silencesFor(c.env, relays)} lessons={lessons} />);
  })

  .get('/relays/:relay/agents/:agent', requireSession, async (c) => {
    const { relay, agent } = c.req.param();
    const range = rangeAmong(TIMELINE_RANGES, c.req.query('range')) ?? '6h';
    const operations = createOperations(c.env);
    const [report, { relays }] = await Promise.all([
      operations.agentReport(relay, c.req.query('name') ?? agent, Date.now() - RANGES[range]),
      operations.status(relay),
    ]);
    return render(c, <AgentPage report={report} relayStatus={relays[0]} range={range} />);
  })

  .get('/incidents', requireSession, async (c) => {
    const filters = filled(c.req.query());
    // A link to a range of times means the same times to whoever opens it.
    const zone = ((filters.from || filters.to) && filters.zone) || zoneOf(c);
    const page = await createOperations(c.env).incidents(incidentQueryOf(filters, zone, Date.now()));
    return render(c, <IncidentsPage {...page} filters={filters} zone={zone} relays={await relayNames(c.env)} />);
  })

  .get('/incidents/:id', requireSession, async (c) => {
    const report = await createOperations(c.env).incident(c.req.param('id'));
    const [named] = await relayNames(c.env, report.incident.relay);
    return render(c, <IncidentPage report={report} relayName={named?.[1] ?? report.incident.relay} />);
  })

  .get('/silences', requireSession, async (c) => {
    const silences = await createOperations(c.env).silences();
    return render(c, <SilencesPage silences={silences} relays={await relayNames(c.env)} />);
  });
