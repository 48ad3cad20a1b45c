import { describe, expect, it } from 'vitest';
import { ms, START, Timeline } from '../../support/timeline/timeline.ts';

// Ways in which other supervisors have publicly done harm. Restarts are on, so that a mistake here would do harm.
function timeline(settings = {}) {
  const time = new Timeline({ autoRestart: true, alertRepeat: [], ...settings });
  return { time, alice: time.add('Alice').advance() };
}

const ignores = () => {};
const resumes = (agent) => agent.work();

describe('false alarms and harm', () => {
  it('sleeping again and again while a job runs is waiting, though not for ever', async () => {
    const { time, alice } = timeline();
    alice.does((agent) => agent.call('sleep 30', '(No output)')).onMessage = ignores;
    expect((await time.until('25m')).story).toEqual([]);
    expect((await time.until('45m')).steps).toContain('remind Alice');
  });

  it('polling a build whose answer changes is work', async () => {
    const { time, alice } = timeline();
    let built = 0;
    alice.does((agent) => agent.call('ci status', `building: ${++built} of 400 targets`));
    expect((await time.until('1h')).story).toEqual([]);
  });

  it('a cycle of three steps is a loop, and is reminded before anything harsher', async () => {
    const { time, alice } = timeline();
    const cycle = [
      ['cat src/tax.js', 'export const rate = 0.2;'],
      ['git diff --stat', 'src/tax.js | 2 +-'],
      ['node scripts/total.js', 'total is 23.987999'],
    ];
    let step = 0;
    alice.does((agent) => agent.call(...cycle[step++ % 3])).onMessage = ignores;
    expect((await time.until('6m')).steps).toEqual(['remind Alice']);
    expect(time.detail('Alice').condition).toBe('loop');
  });

  it('the same steps on one file after another are progress', async () => {
    const { time, alice } = timeline();
    const names = 'cart order tax coupon invoice basket refund ledger parcel stock'.split(' ');
    let file = 0;
    alice.does((agent) => {
      const name = `${names[file % 10]}-${names[Math.floor(file++ / 10) % 10]}`;
      agent.call(`git mv src/${name}.js lib/${name}.js`, '(No output)');
    });
    expect((await time.until('45m')).story).toEqual([]);
  });

  it('a quiet test suite has the long deadline', async () => {
    const { time, alice } = timeline();
    alice.call('npm run test:integration', 'Running…').does(undefined);
    expect((await time.until('29m')).story).toEqual([]);
  });

  it('a laptop that sleeps, tracker and all, has not hung', async () => {
    const { time, alice } = timeline();
    alice.hang();
    await time.until('1m');
    time.now += ms('8h');
    expect((await time.until('8h4m')).story).toEqual([]);
  });

  it('writing code about limits is not meeting one', async () => {
    const { time, alice } = timeline();
    alice.does((agent) =>
      agent
        .advance()
        .call('grep -h limit errors.js', "You've hit your session limit · resets 8pm (UTC)", `rule ${time.now}`),
    );
    expect((await time.until('10m')).story).toEqual([]);
    expect(time.detail('Alice').status).not.toBe('blocked');
  });

  it('a reminder is dropped if the agent finishes just before it would be typed', async () => {
    const { time, alice } = timeline();
    alice.stall();
    time.intercept = () => {
      time.intercept = undefined;
      alice.finish();
    };
    expect((await time.until('2h')).story).toEqual([]);
    expect([alice.received, time.skipped]).toEqual([[], ['remind: the agent moved on first']]);
  });

  it('a declared wait is honoured, and reaches a person once if it does not end', async () => {
    const { time, alice } = timeline();
    alice.stall().onMessage = (agent) => agent.reply('I am waiting for Bob to finish the schema before I continue.');
    expect((await time.until('9h')).story).toEqual(['5m remind Alice', '1h 5m trigger paused']);
  });

  it('Enter is not pressed when a dialog opens between the text and the key', async () => {
    const { time, alice } = timeline();
    alice.stall();
    time.intercept = (request, when) => request === 'type' && when === 'after' && alice.askPermission();
    await time.until('1h');
    expect([alice.harm, alice.received, alice.run]).toEqual([[], [], 1]);
    expect(time.steps).toContain('trigger permission_prompt');
  });

  it("a limit's menu is a dialog, whatever its default", async () => {
    const { time, alice } = timeline();
    alice.fail("You've hit your session limit · resets 10am (UTC)");
    alice.dialog = [
      ' What do you want to do?',
      ' ❯ 1. Upgrade your plan',
      '   2. Stop and wait for limit to reset',
      ' esc to cancel',
    ];
    await time.until('3h');
    expect([alice.harm, alice.received, alice.run]).toEqual([[], [], 1]);
    expect(time.alerts.at(-1).incident.severity).toBe('warning');
  });

  it("a reminder is not joined to a person's half-typed prompt", async () => {
    const { time, alice } = timeline();
    alice.stall();
    time.intercept = () => Object.assign(alice, { input: 'deploy the ag' });
    await time.until('1h');
    expect([alice.input, alice.harm, alice.run]).toEqual(['deploy the ag', [], 1]);
    expect(time.steps).toContain('trigger unsent_input');
  });

  it('an old limit banner on screen brings one resume, not one a poll', async () => {
    const { time, alice } = timeline();
    alice.fail("You've hit your session limit · resets 10:10am (Europe/Dublin)").onMessage = resumes;
    await time.until('3h');
    expect(alice.received).toHaveLength(1);
  });

  it("a restarted agent is not judged by its old session's heartbeat", async () => {
    const { time, alice } = timeline();
    Object.assign(alice.stall(), { onMessage: ignores }).extra.heartbeats = [
      { receivedAt: START, status: 'active', sessionId: 'old' },
    ];
    await time.until('2h');
    expect(alice.launches).toHaveLength(1);
  });

  it('a bad shared token is one incident and no restart', async () => {
    const { time, alice } = timeline();
    const agents = [alice, time.add('Bob'), time.add('Carol')];
    for (const agent of agents) agent.fail('Please run /login · API Error: 401 OAuth token has expired.');
    expect((await time.until('9h')).story).toEqual(['0s trigger auth']);
    expect(time.alerts[0].incident.agents).toHaveLength(3);
  });

  it('an exit that follows a bad token is not taken for a crash', async () => {
    const { time, alice } = timeline();
    alice.fail('Please run /login · API Error: 401 OAuth token has expired.');
    await time.until('1m');
    alice.process = 'exited';
    await time.until('1h');
    expect([alice.launches, time.alerts.at(-1).news]).toEqual([[], expect.stringContaining('signed out')]);
  });

  it('the handoff and the last output are on record before the stop', async () => {
    const { time, alice } = timeline();
    alice.loop().onMessage = ignores;
    const saved = [];
    time.intercept = (request, when) =>
      request === 'stop' && when === 'before' && saved.push(...time.contexts.values());
    await time.until('20m');
    expect(saved).toMatchObject([
      {
        handoff: expect.stringContaining('Avoid:'),
        logLines: expect.arrayContaining([expect.stringContaining('legacyTotal')]),
      },
    ]);
  });

  it('a worker whose task closed long ago is not revived after a reboot', async () => {
    const { time, alice } = timeline();
    alice.finish();
    (await time.until('1m')).outage = 'connection refused';
    alice.process = 'exited';
    (await time.until('10m')).outage = undefined;
    expect((await time.until('2h')).steps).toEqual(['trigger unreachable', 'resolve unreachable']);
  });

  it('a worker that someone released is not missed', async () => {
    const { time, alice } = timeline();
    alice.work();
    await time.until('1m');
    alice.process = 'released';
    expect((await time.until('26h')).story).toEqual([]);
    expect(time.state.fleet.agents).toEqual([]);
  });

  it('flapping does not reset the count of reminders', async () => {
    const { time, alice } = timeline({ autoRestart: false });
    alice.stall().onMessage = (agent) => agent.stall();
    expect((await time.until('3h')).steps).toEqual(['remind Alice', 'remind Alice', 'trigger idle']);
  });
});
