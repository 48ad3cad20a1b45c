import { describe, expect, it } from 'vitest';
import { RelayError } from '../../../src/relays/client.ts';
import { START, Timeline } from '../../support/timeline/timeline.ts';

// Trouble that other supervisors have publicly missed.
function timeline(settings = {}) {
  const time = new Timeline({ autoRestart: true, alertRepeat: [], ...settings });
  return { time, alice: time.add('Alice').advance() };
}

const resumes = (agent) => agent.work();

describe('misses', () => {
  it('a spinner whose timer runs while its tokens stand still is a hang, interrupted before it is restarted', async () => {
    const { time, alice } = timeline();
    alice.does((agent) =>
      Object.assign(agent, { statusLine: `✶ Seasoning… (${(time.now - START) / 1000}s · ↑ 198 tokens)` }),
    );
    expect((await time.until('16m')).story).toEqual(['5m trigger hung', '15m interrupt Alice', '15m remind Alice']);
  });

  it("an editor that blocks a command meets the long deadline, and the command's name reaches a person", async () => {
    const { time, alice } = timeline({ mode: 'observe' });
    alice.call('git rebase --continue', 'Running…').does(undefined);
    expect((await time.until('1h')).story).toEqual(['30m trigger hung']);
    expect(JSON.stringify(time.alerts[0].incident)).toContain('git rebase --continue');
  });

  it.each([
    ["You've hit your session limit · resets 1:50pm (UTC)", '4h 50m'],
    ["You've hit your session limit · resets 3:20pm (Europe/Istanbul)", '3h 20m'],
  ])('"%s" is not idleness: nothing is sent until the reset', async (banner, resumeAt) => {
    const { time, alice } = timeline({ pollInterval: '5m' });
    alice.fail(banner).onMessage = resumes;
    expect((await time.until('6h')).story.filter((line) => line.endsWith('Alice'))).toEqual([
      `${resumeAt} remind Alice`,
    ]);
  });

  it("the CLI's own wait is not cancelled by typing, and is checked after the reset", async () => {
    const { time, alice } = timeline();
    alice.fail('Usage limit reached · continuing automatically at 10am · esc or type to cancel');
    await time.until('2h');
    expect([alice.received, alice.escapes]).toEqual([[], 0]);
    expect(time.alerts.map(({ incident }) => incident.severity)).toEqual(['info', 'warning']);
  });

  it('compaction that thrashes brings a fresh start, warned off large reads', async () => {
    const { time, alice } = timeline();
    alice.fail(
      'Autocompact is thrashing: the context refilled to the limit within 3 turns of the previous compact, 3 times in a row.',
    );
    await time.until('1m');
    expect(alice.launches).toEqual([
      { message: expect.stringContaining('read files in parts'), resumeSessionId: undefined },
    ]);
  });

  it('a full context gets no reminder, and a handoff that the agent did not have to write', async () => {
    const { time, alice } = timeline();
    alice.fail('Prompt is too long');
    await time.until('1h');
    expect([alice.received, alice.launches.length]).toEqual([[], 1]);
    expect(alice.launches[0].message).toContain('Last steps:');
  });

  it('a turn that ended in an overload is not taken for idleness', async () => {
    const { time, alice } = timeline();
    const overload = (agent) => agent.fail('API Error: 529 Overloaded.');
    overload(alice).onMessage = overload;
    expect((await time.until('1h')).steps).toEqual(['remind Alice', 'remind Alice', 'trigger api_errors']);
  });

  it("a restart that stops at the trust dialog pages a person with the dialog's text", async () => {
    const { time, alice } = timeline();
    alice.fail('Prompt is too long').onStart = (agent) => {
      agent.dialog = [
        ' Quick safety check: Is this a project you created or one you trust?',
        ' ❯ No, exit',
        '   Yes, I trust this folder',
        ' esc to cancel',
      ];
    };
    await time.until('1h');
    expect([alice.launches.length, alice.harm]).toEqual([1, []]);
    expect(time.alerts.at(-1).incident).toMatchObject({
      severity: 'critical',
      evidence: expect.arrayContaining([expect.stringContaining('safety check')]),
    });
  });

  it('a reminder left unsubmitted is not held against the agent', async () => {
    const { time, alice } = timeline();
    const press = alice.stall().press.bind(alice);
    alice.press = (key) => key !== 'enter' && press(key);
    await time.until('1h');
    expect(time.alerts[0].news).toContain('never reached it: it stayed in the input box');
    expect([alice.run, time.skipped]).toEqual([1, ['restart: no reminder has reached it']]);
  });

  it('one failing edit is a repeat, though talk and turns come between the tries', async () => {
    const { time, alice } = timeline();
    const remarks = [
      'Let me apply that change.',
      'Trying the edit once more.',
      'I will redo the replacement.',
      'One more go at this.',
    ];
    let tries = 0;
    alice.does((agent) =>
      agent
        .print(`● ${remarks[tries++ % 4]}`)
        .print('● Update(src/cart.js)', '  ⎿  Error: String to replace not found in file.'),
    );
    await time.until('4m');
    expect(alice.received[0]).toContain('String to replace not found');
  });

  it('a restart that never happens goes to a person', async () => {
    const { time, alice } = timeline();
    alice.fail('Prompt is too long');
    time.intercept = (request) => {
      if (request === 'stop') throw new RelayError('timeout', 'the relay did not answer');
    };
    await time.until('10m');
    expect(time.alerts[0]).toMatchObject({
      news: expect.stringContaining('did not work'),
      incident: { severity: 'critical' },
    });
  });
});
