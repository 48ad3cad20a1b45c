import { describe, expect, it } from 'vitest';
import { addAction } from '../../../src/policy/jobs/queue.ts';
import { readHook } from '../../../src/reading/hooks.ts';
import { Timeline } from '../../support/timeline/timeline.ts';

const REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
const tell = (agent, ...events) => Object.assign(agent.extra, { events });

const STOPS = {
  escape: (agent) => agent.interrupt(),
  refusal: (agent) => agent.refuse(),
  quit: (agent) => agent.quit(),
};

async function atWork(relay = {}) {
  const time = new Timeline({ autoRestart: true }, relay);
  const alice = time.add('Alice').work();
  await time.until('2m');
  return { time, alice };
}

describe.each(Object.keys(STOPS))("after a person's %s", (how) => {
  it('nothing is typed, restarted or sent to anyone', async () => {
    const { time, alice } = await atWork({ lead: 'Lead' });
    time.add('Lead').work();
    STOPS[how](alice);
    await time.until('1h');
    expect(time.story).toEqual([]);
    expect(time.detail('Alice')).toMatchObject({ held: how, status: 'idle', decision: { name: 'held' } });
  });

  it('an open incident ends', async () => {
    const { time, alice } = await atWork();
    alice.loop().onMessage = () => {};
    await time.until('9m');
    const before = time.steps;
    STOPS[how](alice);
    await time.until('1h');
    expect(time.steps).toEqual([...before, 'resolve loop']);
  });

  it("a person's restart works, and the agent is watched again", async () => {
    const { time, alice } = await atWork();
    STOPS[how](alice);
    await time.until('10m');
    alice.onStart = () => alice.stall();
    time.command('Alice', { type: how === 'quit' ? 'start' : 'restart' });
    await time.until('20m');
    expect(alice.launches).toHaveLength(1);
    expect(time.detail('Alice').held).toBeUndefined();
    expect(time.steps).toContain('remind Alice');
  });
});

describe('a hold', () => {
  it.each([
    ['at the terminal', (_, alice) => alice.prompt('Use pnpm for this instead').stall()],
    ['by a message', (time) => time.command('Alice', { type: 'message', text: 'Use pnpm for this instead' })],
    ['by a reminder', (time) => time.command('Alice', { type: 'remind' })],
  ])('ends when a person speaks %s', async (_, speak) => {
    const { time, alice } = await atWork();
    alice.interrupt().onMessage = () => alice.stall();
    await time.until('20m');
    speak(time, alice);
    await time.until('27m');
    expect([...time.actions.values()].at(-1)).toMatchObject({ type: 'remind', by: 'tracker' });
  });

  it('stops a reminder that was decided just before it', async () => {
    const { time, alice } = await atWork();
    alice.loop();
    time.intercept = (request) => {
      if (request !== 'look') return;
      time.intercept = undefined;
      alice.interrupt();
    };
    await time.until('30m');
    expect(time.skipped).toHaveLength(1);
    expect(alice.received).toEqual([]);
  });

  it('keeps digests from a lead', async () => {
    const { time, alice } = await atWork({ lead: 'Alice' });
    time.add('Bob').finish();
    alice.interrupt();
    await time.until('1h');
    expect(alice.received).toEqual([]);
  });

  it('does not come of our own Escape', async () => {
    const { time, alice } = await atWork();
    alice.hang();
    await time.until('40m');
    expect(alice.escapes).toBe(1);
    expect(time.steps).toContain('restart Alice');
  });
});

it('never quotes a refusal as a blocker', async () => {
  const { time, alice } = await atWork();
  const call = { tool_name: 'Bash', tool_input: { command: 'rm -rf build' }, tool_use_id: 'a', tool_response: REFUSAL };
  const hook = readHook('claude', { hook_event_name: 'PostToolBatch', session_id: 's', tool_calls: [call] });
  tell(alice.interrupt(), ...hook.events, { kind: 'interrupted', refused: true });
  await time.until('3m');
  const [prompt, reply] = ['Leave the build folder, and go on', 'Next I will update the remaining callers.'];
  tell(alice.prompt(prompt).reply(reply), { kind: 'prompt', text: prompt }, { kind: 'turn_end', text: reply });
  await time.until('30m');
  const said = [...alice.received, ...alice.launches.map(({ message }) => message)];
  expect(said.length).toBeGreaterThan(1);
  expect(said.join()).not.toMatch(/blocker|want to proceed/i);
});

it.each([
  ['Refused: Do not delete it, that would fail the audit', false],
  ['Allowed once', true],
])('after the remote answer "%s", quotes the error as a blocker: %s', async (text, quoted) => {
  const { time, alice } = await atWork();
  time.change((tx) => {
    addAction(tx, tx.fleet.agents[0], { type: 'answer', reason: 'rm -rf build', by: 'operator' }, 'sent').text = text;
  });
  alice.call('rm -rf build', 'Error: Do not delete it, that would fail the audit');
  alice.reply('Next I will update the remaining callers.');
  await time.until('9m');
  expect(alice.received[0].includes('blocker')).toBe(quoted);
});

describe('a person at the terminal', () => {
  async function attendedDialog() {
    const { time, alice } = await atWork();
    Object.assign(alice.askPermission(), { person: true, seenByPolls: true });
    await time.until('8m');
    expect(time.story).toEqual([]);
    return { time, alice };
  }

  it('is not paged, until they have left', async () => {
    const { time, alice } = await attendedDialog();
    alice.person = false;
    await time.until('9m');
    expect(time.steps).toEqual(['trigger permission_prompt']);
  });

  it('does not keep the dialog quiet for ever', async () => {
    const { time } = await attendedDialog();
    await time.until('15m');
    expect(time.steps).toEqual(['trigger permission_prompt']);
  });
});
