import { describe, expect, it } from 'vitest';
import { ms, Timeline } from '../../support/timeline/timeline.ts';

function idleTeam(settings = {}, relay = {}) {
  const time = new Timeline(settings, { lead: 'Lead', ...relay });
  const lead = time.add('Lead', 'Coordinate the checkout rewrite').stall();
  lead.onMessage = (agent) => agent.reply('Noted, I am still deciding how to split the remaining work.');
  return { time, lead, team: ['Alice', 'Bob', 'Carol'].map((name) => time.add(name)) };
}

describe('nine hours of an idle team', () => {
  it('cost the lead four digests that climb, and a person one incident', async () => {
    const { time, lead, team } = idleTeam({}, { backlog: ['Add coupon support'] });
    for (const agent of team) agent.finish();
    expect((await time.until('9h')).story).toEqual([
      '1m notice Lead',
      '6m notice Lead',
      '16m notice Lead',
      '46m notice Lead',
      '1h 46m trigger done',
    ]);
    expect([...time.incidents.values()]).toMatchObject([{ severity: 'info', agents: ['Alice', 'Bob', 'Carol'] }]);
    const [note, instructions, role, lastCall] = lead.received;
    expect(note).toMatch(/Alice.*Bob.*Carol.*Add coupon support/);
    expect(instructions).toMatch(/Still without work.*pick a task/);
    expect(role).toContain('send_dm(to: "Alice"');
    expect(lastCall).toContain('Last call');
  });

  it('cost no more when the teammates stopped with work left', async () => {
    const { time, lead, team } = idleTeam();
    for (const agent of team) agent.stall();
    await time.until('9h');
    expect(lead.received).toEqual([expect.stringContaining('Alice is idle')]);
    expect(time.incidents.size).toBe(1);
  });

  it('cost no more when the lead answers only "."; it gets one recovery message, then a fresh start', async () => {
    const { time, lead, team } = idleTeam({ autoRestart: true });
    for (const agent of team) agent.finish();
    lead.onMessage = (agent) => agent.reply('.');
    lead.onStart = (agent) => {
      agent.work();
      for (const teammate of team) teammate.prompt('Review the refund flow').work();
    };
    await time.until('9h');
    expect(time.steps.filter((step) => step.endsWith('Lead'))).toEqual([
      ...Array(3).fill('notice Lead'),
      'remind Lead',
      'restart Lead',
    ]);
    expect(lead.launches[0].resumeSessionId).toBeUndefined();
    expect(time.incidents.size).toBe(1);
  });
});

describe('the lead', () => {
  it('is not taken for worn out when a real reply breaks the run of minimal ones', async () => {
    const { time, lead, team } = idleTeam();
    for (const agent of team) agent.finish();
    const replies = ['.', 'ok', 'I am reviewing the checkout diff before I hand out the next tasks.', '.'];
    lead.onMessage = (agent) => agent.reply(replies.shift());
    expect((await time.until('1h')).steps).toEqual(Array(4).fill('notice Lead'));
  });

  it('hears no more once it has assigned work', async () => {
    const { time, lead, team } = idleTeam();
    for (const agent of team) agent.finish();
    lead.onMessage = (agent) => {
      agent.reply('I have sent each of them a part of the refund flow.');
      for (const teammate of team) teammate.prompt('Review the refund flow').work();
    };
    expect((await time.until('3h')).story).toEqual(['1m notice Lead']);
  });

  it('is left in peace while its team works', async () => {
    const { time, team } = idleTeam();
    for (const agent of team) agent.work();
    expect((await time.until('2h')).story).toEqual([]);
  });

  it('never gets more than four messages in an hour, however often teammates finish', async () => {
    const { time, team } = idleTeam();
    for (let minute = 0; minute < 180; minute += 6) {
      for (const agent of team) agent.finish();
      await time.until(`${minute + 2}m`);
      for (const agent of team) agent.prompt(`Review part ${minute} of the refund flow`).work();
      await time.until(`${minute + 6}m`);
    }
    const messages = [...time.actions.values()].filter(({ agent, ref }) => agent === 'Lead' && ref);
    const times = messages.map(({ at }) => at);
    expect(times.length).toBeGreaterThan(8);
    for (const [index, at] of times.slice(4).entries()) expect(at - times[index]).toBeGreaterThanOrEqual(ms('1h'));
  });

  it('is not typed to in a dialog', async () => {
    const { time, lead, team } = idleTeam({ alertRepeat: [] });
    for (const agent of team) agent.finish();
    lead.askPermission();
    expect((await time.until('3h')).steps).toEqual(['trigger permission_prompt']);
  });

  it("is offered a trail's next steps", async () => {
    const { time, lead, team } = idleTeam();
    for (const agent of team) agent.finish();
    team[0].extra.trail = { task: 'Totals', notes: [], nextSteps: ['Document the rounding rule'], filesChanged: [] };
    await time.until('2m');
    expect(lead.received[0]).toContain('Document the rounding rule');
  });
});

describe('a team whose members finish at different times', () => {
  it('has the lead hear of one who finished just before another was put to work', async () => {
    const { time, lead, team } = idleTeam();
    const [alice, bob] = team.map((agent) => agent.work());
    alice.finish();
    await time.until('2m');
    bob.finish();
    await time.until('3m');
    alice.prompt('Review the refund flow').work();
    await time.until('8m');
    expect(lead.received.at(-1)).toMatch(/Out of work: Bob/);
  });

  it('is not forgotten because one finished teammate exits', async () => {
    const { time, team } = idleTeam();
    for (const agent of team) agent.finish();
    await time.until('2m');
    team[0].process = 'exited';
    expect((await time.until('9h')).steps).toEqual([...Array(4).fill('notice Lead'), 'trigger done']);
  });

  it("has a latecomer added to the person's incident", async () => {
    const { time, team } = idleTeam();
    for (const agent of team) agent.finish();
    team[2].work();
    await time.until('3h');
    team[2].finish();
    expect((await time.until('9h')).steps.slice(4)).toEqual(['trigger done', 'update done']);
    expect([...time.incidents.values()]).toMatchObject([{ agents: ['Alice', 'Bob', 'Carol'] }]);
  });

  it('does not count a session that has ended as someone to give work to', async () => {
    const { time, team } = idleTeam();
    for (const agent of team) agent.work();
    const events = [
      { kind: 'prompt', text: 'Review the refund flow' },
      { kind: 'session_end', onPurpose: true },
    ];
    time.push({ agent: 'Dave', canReply: false, events });
    expect((await time.until('2h')).story).toEqual([]);
  });
});

describe('a person is told instead, and why, when the lead', () => {
  it('answers that everything is finished', async () => {
    const { time, lead, team } = idleTeam();
    for (const agent of team) agent.finish();
    lead.onMessage = (agent) => agent.reply('DONE: the checkout rewrite is merged, and nothing is left to assign.');
    expect((await time.until('9h')).story).toEqual(['1m notice Lead', '6m trigger done']);
    expect(time.alerts[0].news).toContain('finished');
  });

  it('is missing', async () => {
    const time = new Timeline({}, { lead: 'Lead' });
    time.add('Alice').finish();
    expect((await time.until('9h')).story).toEqual(['11m trigger done']);
    expect(time.alerts[0].news).toContain('is not running');
  });

  it('is on a server with no message route', async () => {
    const time = new Timeline({}, { lead: 'Lead' });
    time.addProgram('Lead').stall().hasMessageRoute = false;
    time.addProgram('Importer').finish();
    expect((await time.until('9h')).story).toEqual(['6m trigger done']);
    expect(time.alerts[0].news).toContain('no route for messages');
  });

  it('hangs with its hour of messages used up', async () => {
    const { time, lead, team } = idleTeam({ reminderBackoff: ['1m'] });
    for (const agent of team) agent.finish();
    await time.until('10m');
    lead.hang();
    expect((await time.until('20m')).steps).toContain('trigger hung');
  });

  it('is a plain program that repeats itself while its team works', async () => {
    const time = new Timeline({}, { lead: 'Lead' });
    time.addProgram('Lead').loop();
    time.addProgram('Importer').work();
    expect((await time.until('30m')).steps).toContain('trigger loop');
  });
});

it('a digest that waits for a hook is dropped once the team is back at work', async () => {
  const time = new Timeline({}, { lead: 'Lead' });
  const hook = (event) => time.push({ agent: 'Lead', canReply: true, events: [event] });
  hook({ kind: 'prompt', text: 'Coordinate the checkout rewrite' });
  hook({ kind: 'turn_end', text: 'Waiting for Alice to finish before I continue.' });
  const alice = time.add('Alice').finish();
  await time.until('2m');
  alice.prompt('Review the refund flow').work();
  await time.until('10m');
  expect(hook({ kind: 'prompt', text: 'How is the rewrite going?' })).toBeUndefined();
});
