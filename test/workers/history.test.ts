import { env } from 'cloudflare:workers';
import { beforeEach, describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/domain/duration.ts';
import { EMPTY_SITUATION } from '../../src/domain/situation.ts';
import { listIncidents, markFalseAlarm, readIncident } from '../../src/history/incidents.ts';
import { reserveModelCall } from '../../src/history/model-budget.ts';
import { listActions, listDeliveries, listEvents, listSpans } from '../../src/history/records.ts';
import { pruneHistory } from '../../src/history/retention.ts';
import { activeSilences, createSilence, expireSilence } from '../../src/history/silences.ts';
import { claimSlackRequest } from '../../src/history/slack-requests.ts';
import { writeHistory } from '../../src/history/write.ts';
import { T0 } from '../support/alerts.ts';
import { freshDatabase } from '../support/d1.ts';
import { action, call, delivery, event, incident, resolved, span } from '../support/history-records.ts';

const db = env.DB;
const range = (length) => Array.from({ length }, (_, index) => index);
const ids = async (table) => (await db.prepare(`SELECT id FROM ${table} ORDER BY id`).raw()).flat();

const rowsWrittenBy = (records) => writeHistory(db, records);

beforeEach(() => freshDatabase(T0));

describe('writing', () => {
  it('writes few rows, and none for a batch it has already taken', async () => {
    const records = [
      incident(),
      action({ id: 'a' }),
      delivery({ id: 'd' }),
      event({ id: 'e' }),
      span(T0, null),
      call({ id: 'c' }),
    ];
    const costs = [];
    for (const record of records) costs.push(await rowsWrittenBy([record]));
    expect(costs).toEqual([10, 3, 2, 3, 2, 1]);
    expect(await rowsWrittenBy(records)).toBe(0);
    expect(await rowsWrittenBy([incident(resolved(T0 + 1)), action({ id: 'a', outcome: 'answered' })])).toBe(2);
  });

  it('lets no write that lands late reopen what has ended', async () => {
    const early = [
      incident(),
      action({ id: 'a', outcome: 'queued' }),
      delivery({ id: 'd', outcome: 'retrying' }),
      span(T0, null),
    ];
    await writeHistory(db, early);
    const ended = [incident(resolved(T0 + 1)), action({ id: 'a' }), delivery({ id: 'd' }), span(T0, T0 + 1)];
    for (const record of ended) expect(await rowsWrittenBy([record])).toBeGreaterThan(0);
    expect(await rowsWrittenBy(early)).toBe(0);
  });

  it('keeps the last of several records with one key', async () => {
    await writeHistory(db, [span(T0, null), action({ id: 'a', outcome: 'queued' })]);
    await writeHistory(db, [
      action({ id: 'a', outcome: 'sent' }),
      span(T0, T0 + 1),
      action({ id: 'a', outcome: 'answered' }),
    ]);
    expect((await listActions(db, { outcome: 'answered' })).actions).toMatchObject([{ id: 'a', outcome: 'answered' }]);
    expect((await listSpans(db, {})).spans).toMatchObject([{ to: T0 + 1 }]);
  });

  it("keeps an incident's context and false-alarm mark when a later record has neither", async () => {
    const context = { ...EMPTY_SITUATION, logLines: ['boom'] };
    await writeHistory(db, [incident({}, context), incident({ state: 'acknowledged' })]);
    expect(await markFalseAlarm(db, 'main~1', true)).toMatchObject({ falseAlarm: true });
    await writeHistory(db, [incident(resolved(T0 + HOUR))]);
    expect(await readIncident(db, 'main~1')).toMatchObject({
      incident: { state: 'resolved', falseAlarm: true },
      context,
    });
    expect(await markFalseAlarm(db, 'main~1', false)).toMatchObject({ falseAlarm: false });
    expect(await markFalseAlarm(db, 'main~2', true)).toBeUndefined();
  });

  it('takes 200 incidents with full contexts in one batch', async () => {
    const context = { ...EMPTY_SITUATION, logLines: range(100).map(() => '語"'.repeat(100)) };
    await writeHistory(
      db,
      range(200).map((n) => incident({ id: `main~${n}` }, context)),
    );
    expect(await ids('incident_contexts')).toHaveLength(200);
    expect((await readIncident(db, 'main~199')).context).toEqual(context);
  });

  it('cuts a record that D1 could not hold, and keeps its newest lines', async () => {
    const logLines = [...range(3).map(() => '語'.repeat(900_000)), 'the last line'];
    await writeHistory(db, [incident({}, { ...EMPTY_SITUATION, logLines })]);
    const { context } = await readIncident(db, 'main~1');
    expect(new TextEncoder().encode(JSON.stringify(context)).length).toBeLessThan(2_000_000);
    expect(context.logLines.at(-1)).toBe('the last line');
  });

  it.each(["'); DROP TABLE actions; --", '__proto__', '007', '{"a":1}', 'a\u0000b', '100%_', '😀\\'])(
    'stores and finds an agent named %j',
    async (agent) => {
      await writeHistory(db, [
        action({ id: 'a', agent }),
        action({ id: 'b', agent: 'a' }),
        incident({ agent, agents: [agent] }),
      ]);
      expect((await listActions(db, { agent })).actions).toMatchObject([{ agent }]);
      expect((await listIncidents(db, { agent })).incidents).toMatchObject([{ agent }]);
    },
  );
});

describe('reading', () => {
  it.each([
    ['incidents', listIncidents, (n, at) => incident({ id: `main~${n}`, openedAt: at })],
    ['actions', listActions, (n, at) => action({ id: `${n}`, at })],
    ['deliveries', listDeliveries, (n, at) => delivery({ id: `${n % 5}`, incidentId: `main~${n}`, at })],
    ['events', listEvents, (n, at) => event({ id: `${n}`, at })],
    ['spans', listSpans, (n, at) => span(at, null, { agent: `語"${n}` })],
  ])('pages %s once each under equal times, while newer ones arrive', async (name, list, make) => {
    await writeHistory(
      db,
      range(12).map((n) => make(n, T0 + (n % 2))),
    );
    const all = (await list(db, {}))[name];
    const seen = [];
    let cursor: string | undefined;
    do {
      const page = await list(db, { limit: 4, cursor });
      expect(page[name]).toHaveLength(4);
      seen.push(...page[name]);
      cursor = page.nextCursor;
      await writeHistory(db, [make(100 + seen.length, T0 + 5)]);
    } while (cursor);
    expect(seen).toHaveLength(12);
    expect(seen).toEqual(all);
  });

  it.each(['!', 'e30', btoa('[1]'), btoa('["a","b"]'), btoa('[1,"a","b"]')])(
    'refuses the cursor %j',
    async (cursor) => {
      await expect(listIncidents(db, { cursor })).rejects.toMatchObject({ code: 'bad_request' });
    },
  );

  it('filters incidents, finding an agent within a shared cause', async () => {
    const shared = {
      id: 'main~2',
      agent: null,
      agents: ['Api', 'Frontend'],
      condition: 'auth',
      severity: 'critical',
      openedAt: T0 + HOUR,
    };
    const elsewhere = { id: 'lab~1', relay: 'lab', agent: 'Front', agents: ['Front'], ...resolved(T0 + HOUR) };
    await writeHistory(db, [incident(), incident(shared), incident(elsewhere)]);
    const found = async (query) => (await listIncidents(db, query)).incidents.map(({ id }) => id);
    expect(await found({ agent: 'Frontend' })).toEqual(['main~2', 'main~1']);
    expect(await found({ condition: 'auth', severity: 'critical' })).toEqual(['main~2']);
    expect(await found({ state: 'resolved' })).toEqual(['lab~1']);
    expect(await found({ since: T0 + HOUR })).toEqual(['main~2']);
    expect(await found({ relay: 'main', until: T0 + HOUR })).toEqual(['main~1']);
  });

  it('finds agents in any case and by pattern, each incident once, and after they have left a shared one', async () => {
    const names = ['Équipe', 'Api', ...range(12).map((n) => `Test-${n}`)];
    const shared = { id: 'shared', agent: null, agents: names, openedAt: T0 + 5 };
    await writeHistory(db, [
      ...names.map((agent, n) => incident({ id: agent, agent, agents: [agent], openedAt: T0 + 2 * n })),
      incident(shared),
    ]);
    await writeHistory(db, [incident({ ...shared, agents: [] })]);
    const found = async (query) => {
      const { incidents, nextCursor: cursor } = await listIncidents(db, { ...query, limit: 2 });
      return [...incidents.map(({ id }) => id), ...(cursor ? await found({ ...query, cursor }) : [])];
    };
    for (const relay of [undefined, 'main']) {
      expect(await found({ relay, agent: 'aPI' })).toEqual(['shared', 'Api']);
      expect(await found({ relay, agent: 'éQUIPE' })).toEqual(['shared', 'Équipe']);
      expect(await found({ relay, agent: 'test*' })).toEqual([...names.slice(3).reverse(), 'shared', 'Test-0']);
      expect(await found({ relay, agent: '*-1*', state: 'escalated' })).toEqual(['Test-11', 'Test-10', 'Test-1']);
      expect(await found({ relay, agent: 'ap' })).toEqual([]);
    }
  });

  it('gives an incident with only its own records, oldest first', async () => {
    const own = { incidentId: 'main~1' };
    const actions = [action({ id: 'b', ...own }), action({ id: 'a', at: T0 + 1, ...own }), action({ id: 'c' })];
    await writeHistory(db, [
      incident(),
      ...actions,
      delivery({ id: 'd' }),
      event({ id: 'e', ...own }),
      event({ id: 'f' }),
    ]);
    expect(await readIncident(db, 'main~1')).toMatchObject({
      actions: [{ id: 'b' }, { id: 'a' }],
      deliveries: [{ id: 'd' }],
      events: [{ id: 'e' }],
    });
    expect(await readIncident(db, 'main~2')).toBeUndefined();
  });
});

it('prunes what has ended, and nothing that is open or belongs to a kept incident', async () => {
  const before = T0 + DAY;
  const incidents = { old: resolved(T0 + HOUR), open: {}, recent: resolved(before + 1) };
  await writeHistory(db, [
    ...Object.entries(incidents).flatMap(([id, changes]) => [
      incident({ id, ...changes }, EMPTY_SITUATION),
      ...[action, delivery, event].map((make) => make({ id, incidentId: id })),
    ]),
    action({ id: 'loose' }),
    action({ id: 'queued', outcome: 'queued' }),
    delivery({ id: 'retrying', outcome: 'retrying' }),
    ...[span(T0, T0 + 1), span(T0 + 1, before + 1), span(T0, null, { agent: 'Api' })],
    ...[call({ id: 'old' }), call({ id: 'new', at: before })],
  ]);
  await pruneHistory(db, before);
  for (const table of ['incidents', 'incident_contexts', 'events'])
    expect(await ids(table)).toEqual(['open', 'recent']);
  expect(await ids('actions')).toEqual(['open', 'queued', 'recent']);
  expect(await ids('deliveries')).toEqual(['open', 'recent', 'retrying']);
  expect(await ids('model_calls')).toEqual(['new']);
  expect((await listSpans(db, {})).spans.map(({ to }) => to)).toEqual([before + 1, null]);
});

it('never overspends the model budget, even after a short retention has pruned', async () => {
  const taken = await Promise.all(range(10).map(() => reserveModelCall(db, T0 + HOUR, 3)));
  expect(taken.filter(Boolean)).toHaveLength(3);
  await pruneHistory(db, T0 + 2 * HOUR);
  expect(await reserveModelCall(db, T0 + DAY - 1, 3)).toBe(false);
  expect(await reserveModelCall(db, T0 + DAY, 0)).toBe(false);
  expect(await reserveModelCall(db, T0 + DAY, 3)).toBe(true);
});

it('ends a silence when it expires or is ended', async () => {
  for (const id of ['a', 'b']) await createSilence(db, { id, createdBy: 'ann', createdAt: T0, expiresAt: T0 + HOUR });
  expect(await expireSilence(db, 'a', T0 + 1)).toMatchObject({ id: 'a', expiresAt: T0 + 1 });
  expect(await expireSilence(db, 'a', T0 + 2)).toBeUndefined();
  expect(await activeSilences(db, T0 + 1)).toMatchObject([{ id: 'b' }]);
  expect(await activeSilences(db, T0 + HOUR)).toEqual([]);
});

it('lets one of several identical Slack requests through, and forgets it once it is too old to be taken', async () => {
  const claim = (now) => claimSlackRequest(db, { signature: 's', expiresAt: T0 + MINUTE }, now);
  expect((await Promise.all(range(5).map(() => claim(T0)))).filter(Boolean)).toHaveLength(1);
  expect(await claim(T0 + MINUTE)).toBe(false);
  expect(await claim(T0 + MINUTE + 1)).toBe(true);
});
