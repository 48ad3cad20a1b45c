import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CONFIDENT } from '../../../src/domain/analysis.ts';
import { MESSAGE_LENGTH } from '../../../src/messages/envelope.ts';
import { RelayError } from '../../../src/relays/client.ts';
import { Crash, ms, START, TASK, Timeline } from '../../support/timeline/timeline.ts';

const { PROPERTY_SEED = 20260105, PROPERTY_RUNS = 25 } = process.env;
const SECRET = 'sk-ant-api03-Zq8rT2mXw4vB7nK1pL9sD3fG6hJ0aCeY5uI';
const NAMES = ['Lead', 'Alice', '__proto__', 'Carol'];

const MISHAPS = {
  work: (agent) => agent.work(),
  stall: (agent) => agent.stall(),
  finish: (agent) => agent.finish(),
  loop: (agent) => agent.loop(),
  errorLoop: (agent) => agent.errorLoop(),
  hang: (agent) => agent.hang(),
  dialog: (agent) => agent.askPermission(),
  draft: (agent) => Object.assign(agent.stall(), { input: agent.input || 'and then deploy' }),
  person: (agent) => Object.assign(agent, { person: true }),
  auth: (agent) => agent.fail('Invalid API key · Please run /login'),
  full: (agent) => agent.fail('Prompt is too long'),
  leak: (agent) =>
    agent.call('env', `KEY=${SECRET}`, '\u001b[2J/exit').reply(`Next I will use ${SECRET} for the callers.`),
  die: (agent) => Object.assign(agent, { process: 'exited' }),
  escape: (agent) => Object.assign(agent.interrupt(), { leftAlone: true }),
  quit: (agent) => Object.assign(agent.quit(), { leftAlone: true }),
  blank: (agent) => Object.assign(agent.rest(), { unread: true }),
};
const RESPONSES = [() => {}, MISHAPS.work, MISHAPS.stall, MISHAPS.loop, MISHAPS.dialog, (agent) => agent.reply('.')];

const event = fc.record({
  after: fc.integer({ min: 1, max: 900 }),
  agent: fc.nat(NAMES.length - 1),
  what: fc.constantFrom(
    ...Object.keys(MISHAPS),
    'message',
    'message',
    'outage',
    'crash',
    'crash',
    'lostReply',
    'lateDialog',
  ),
  response: fc.nat(RESPONSES.length - 1),
  request: fc.nat(7),
});

/** Runs the events, and returns what was done to an agent that should not have been. */
async function run(time, events, said, outages) {
  const faults = [];
  const healthy = time.add('Healthy').work();
  const agents = NAMES.map((name) => time.add(name).work());
  let trap = null;
  time.intercept = (request, when, agent) => {
    const { jobs, assessment } = time.state.fleet.agents.find(({ name }) => name === agent.name);
    const job = jobs.find(({ notBefore }) => notBefore !== null);
    if ((job.kind === 'restart' || job.interruptId) && time.actions.get(job.actionId)?.at === time.now) {
      const { confidence, condition, status } = assessment.analysis;
      if (confidence < CONFIDENT) faults.push('interrupted or restarted on weak evidence');
      if (condition === 'done' || status === 'blocked') faults.push(`interrupted or restarted when ${condition}`);
    }
    if (request !== 'look' && !time.actions.has(job.actionId)) faults.push('acted before storing');
    // A step that was begun before the Escape is finished, so that no text is left in the box and no agent left dead.
    if (request === 'look' && !job.phase) agent.wasLeftAlone = agent.leftAlone;
    const byTracker = time.actions.get(job.actionId)?.by === 'tracker';
    if (request !== 'look' && agent.wasLeftAlone && byTracker) faults.push(`${request} after a person stopped it`);
    if (request === 'press' && job.verbatim && when === 'after' && !agent.input) agent.leftAlone = false;
    if (request === 'stop' && when === 'before' && job.attempts === 0 && !agent.stopTried) {
      if (agent.process === 'running' && (agent.dialog || agent.person)) faults.push('restarted a blocked agent');
      if (!time.actions.get(job.actionId).text) faults.push('stopped before the handoff was saved');
    }
    agent.stopTried = request === 'stop' || (agent.stopTried && request === 'look');
    if (trap && trap.left-- <= 0) trap.spring(request, when, agent);
  };
  for (const { after, agent: index, what, response, request } of events) {
    const agent = agents[index];
    const arm = (spring) => {
      trap = { left: request, spring };
    };
    const fail = (error) => () => {
      trap = undefined;
      throw error;
    };
    time.outage = what === 'outage' ? 'connection refused' : undefined;
    if (what === 'crash') arm(fail(new Crash()));
    else if (what === 'lostReply') arm(fail(new RelayError('timeout', 'no answer')));
    else if (what === 'lateDialog')
      arm((kind, when, target) => kind === 'type' && when === 'after' && target.askPermission());
    else if (what === 'message') {
      said.push(`Requirement ${said.length + 1}: keep @src/cart.js as it is\n  - and its tests (refactor)`);
      time.command(agent.name, { type: 'message', text: said.at(-1) });
    } else if (what !== 'outage' && agent.process === 'running') {
      if (agent.leftAlone) agent.prompt('Carry on');
      Object.assign(agent, {
        leftAlone: false,
        unread: false,
        dialog: undefined,
        person: false,
        onMessage: RESPONSES[response],
        onStart: RESPONSES[response],
      });
      MISHAPS[what](agent);
    }
    const before = time.actions.size;
    await time.until(time.now - START + after * 1000);
    if (time.outage && after > 120) outages.push(time.now - (after - 61) * 1000);
    if (time.outage && time.actions.size > before) faults.push('acted while the relay was unreachable');
  }
  time.outage = undefined;
  await time.until(time.elapsed + ms('25m'));
  for (const agent of agents) {
    const needsPerson = agent.process === 'running' ? agent.unread || agent.dialog : false;
    if (!needsPerson || agent.leftAlone) continue;
    const told = time.state.fleet.incidents.some(
      ({ incident, alertedAt }) => alertedAt && incident.agents.includes(agent.name),
    );
    if (!told) faults.push(`nobody was told of ${agent.name}`);
  }
  if (healthy.received.length + healthy.escapes + healthy.launches.length > 0) faults.push('touched a healthy agent');
  return [...faults, ...agents.flatMap(({ harm }) => harm)];
}

// That routes refuse without a token is the seventh promise. It is not the policy's, and is tested with the routes.
it('keeps its promises whatever agents, relays and crashes do', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(fc.array(event, { minLength: 8, maxLength: 16 }), async (events) => {
    const time = new Timeline({ autoRestart: true, pollInterval: '1m' }, { lead: 'Lead' });
    const [said, outages] = [[], []];
    expect(await run(time, events, said, outages)).toEqual([]);
    const actions = [...time.actions.values()].filter(({ outcome }) => outcome !== 'skipped');
    for (const { type } of actions) seen.add(type);

    for (const { name, received, launches } of time.agents) {
      for (const text of received.filter((text) => !said.includes(text)))
        expect(text).toMatch(new RegExp(`^\\[Progress Tracker\\] \\P{Cc}{1,${MESSAGE_LENGTH}}$`, 'u'));
      const bodies = received.map((text) => text.replace(/\(ref \w+\)$/, ''));
      expect(new Set(bodies).size).toBe(bodies.length);
      const own = actions.filter(({ agent }) => agent === name);
      expect(launches.length).toBeLessThanOrEqual(own.filter(({ type }) => type === 'restart').length);
      for (const { text, type } of own.filter(({ outcome }) => outcome === 'delivered' || outcome === 'answered')) {
        expect(received, `a ${type} that is said to have arrived`).toContain(text);
      }
      for (const { message } of launches.filter(({ resumeSessionId }) => !resumeSessionId)) {
        const tasks = [TASK, ...said].map((task) => task.replace(/\s/g, ''));
        expect(
          tasks.some((task) => message.replace(/\s/g, '').includes(task)),
          message,
        ).toBe(true);
      }
      const reminders = Map.groupBy(
        own.filter(({ type }) => type === 'remind'),
        ({ incidentId }) => incidentId,
      );
      for (const sent of reminders.values()) expect(sent.length).toBeLessThanOrEqual(2);
    }

    for (const { id, endedBy } of time.incidents.values()) {
      const taken = actions.filter(({ incidentId, outcome }) => incidentId === id && outcome !== 'failed');
      if (endedBy) expect(taken.map(({ type }) => type)).toContain(endedBy);
    }
    for (const { from, to } of time.spans.values()) {
      expect(outages.filter((at) => from < at && at < (to ?? Infinity))).toEqual([]);
    }

    const toLead = actions.filter(({ agent, type }) => agent === 'Lead' && (type === 'notice' || type === 'remind'));
    for (const [index, { at }] of toLead.slice(4).entries())
      expect(at - toLead[index].at).toBeGreaterThanOrEqual(ms('1h'));

    const open = time.state.fleet.incidents.map(({ incident }) => incident.condition);
    for (const shared of ['auth', 'unreachable'])
      expect(open.filter((condition) => condition === shared).length).toBeLessThan(2);
    for (const alerts of Map.groupBy(time.alerts, ({ incident }) => incident.id).values()) {
      expect(alerts.map(({ event }) => event).join(' ')).toMatch(/^trigger( update| repeat)*( resolve)?$/);
    }

    const kept = [time.alerts, actions, [...time.contexts.values()], time.state.fleet, [...time.state.memories]];
    expect(JSON.stringify(kept)).not.toContain(SECRET.slice(12));
  });
  await fc.assert(property, { seed: Number(PROPERTY_SEED), numRuns: Number(PROPERTY_RUNS) });
  expect([...seen].sort()).toEqual(['escalate', 'interrupt', 'message', 'notice', 'remind', 'restart']);
});
