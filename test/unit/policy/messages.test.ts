import { describe, expect, it } from 'vitest';
import { Crash, Timeline } from '../../support/timeline/timeline.ts';

const SECRET = `ghp_${'aB3dE6gH9'.repeat(4)}`;

async function atRest() {
  const timeline = new Timeline();
  const alice = timeline.add('Alice').finish();
  await timeline.until('1m');
  const say = async (text: string) => {
    const result = timeline.command('Alice', { type: 'message', text });
    await timeline.until(timeline.elapsed + 60_000);
    return 'refused' in result ? result : timeline.actions.get(result.action.id);
  };
  return { timeline, alice, say };
}

describe("a person's message", () => {
  it.each([
    ['one line', 'Look at @src/cart.js  and fix it (refactor)'],
    ['line breaks', 'Do these:\n\n- round the totals\n  - in cents\n- keep the tests'],
    ['a long text', 'Keep every requirement. '.repeat(200).trim()],
    ['a leading dash', '- first this'],
  ])('arrives as it was written: %s', async (_, text) => {
    const { alice, say } = await atRest();
    expect(await say(text)).toMatchObject({ type: 'message', outcome: 'delivered', text });
    expect(alice.received).toEqual([text]);
    expect(alice.harm).toEqual([]);
  });

  it('is the same the second time', async () => {
    const { alice, say } = await atRest();
    await say('yes');
    await say('yes');
    expect(alice.received).toEqual(['yes', 'yes']);
  });

  it('is redacted only where it is stored', async () => {
    const { timeline, alice, say } = await atRest();
    await say(`Use ${SECRET} for the push`);
    expect(alice.received).toEqual([`Use ${SECRET} for the push`]);
    expect(JSON.stringify([timeline.state.fleet, [...timeline.actions.values()]])).not.toContain(SECRET);
  });

  it.each([
    ['/clear', 'a command of its own'],
    [' !rm -rf build', 'a command of its own'],
    ['exit', 'a command of its own'],
    ['one\ttwo', 'a tab'],
    ['go\x1b[201~on', 'U+001B'],
    ['go\ron', 'U+000D'],
    ['x'.repeat(10_001), '10001 characters'],
    [' \n', 'empty'],
  ])('is refused with the reason, case %#', async (text, why) => {
    const { alice, say } = await atRest();
    expect(await say(text)).toEqual({ refused: expect.stringContaining(why) });
    expect(alice.received).toEqual([]);
  });

  it('is not typed into a dialog that opened since the last poll', async () => {
    const { alice, say } = await atRest();
    alice.askPermission();
    expect(await say('yes')).toMatchObject({ outcome: 'skipped', detail: 'a dialog is open' });
    expect(alice.harm).toEqual([]);
  });

  it('is not submitted with what someone typed after it', async () => {
    const { timeline, alice, say } = await atRest();
    timeline.intercept = (request, when) => {
      if (request === 'type' && when === 'after') alice.input += ' but wait';
    };
    expect(await say('Ship it')).toMatchObject({ outcome: 'failed' });
    expect(alice.received).toEqual([]);
  });

  it.each(['type', 'press'])('arrives once when the tracker dies after %s', async (fatal) => {
    const { timeline, alice, say } = await atRest();
    timeline.intercept = (request, when) => {
      if (request !== fatal || when !== 'after') return;
      timeline.intercept = undefined;
      throw new Crash();
    };
    await say('Ship it');
    expect(alice.received).toEqual(['Ship it']);
  });

  it('is not split into several for a plain program', async () => {
    const timeline = new Timeline();
    const program = timeline.addProgram('Job');
    program.can = { ...program.can, type: true };
    await timeline.until('1m');
    timeline.command('Job', { type: 'message', text: 'one\ntwo' });
    await timeline.until('2m');
    expect(timeline.skipped).toEqual([expect.stringContaining('each line')]);
    expect(program.received).toEqual([]);
  });
});

it("does not cut or number the text of a person's reminder", async () => {
  const { timeline, alice } = await atRest();
  const text = 'Keep every requirement. '.repeat(40).trim();
  for (const minute of ['2m', '3m']) {
    timeline.command('Alice', { type: 'remind', text });
    await timeline.until(minute);
  }
  expect(alice.received.map((said) => said.replace(/ \(ref \w+\)$/, ''))).toEqual(
    Array(2).fill(`[Progress Tracker] ${text}`),
  );
});

describe('forgetting an agent', () => {
  it('is refused while it runs', async () => {
    const { timeline } = await atRest();
    expect(timeline.command('Alice', { type: 'forget' })).toEqual({ refused: expect.stringContaining('running') });
  });

  it('ends its incident, and lasts while the relay goes on listing the exit', async () => {
    const timeline = new Timeline();
    const alice = timeline.add('Alice').work();
    await timeline.until('1m');
    alice.observe = () => ({ name: 'Alice', process: 'exited' });
    await timeline.until('3m');
    timeline.command('Alice', { type: 'forget' });
    await timeline.until('20m');
    expect(timeline.state.fleet.agents).toEqual([]);
    expect(timeline.steps).toEqual(['trigger exited', 'forget Alice', 'resolve exited']);
  });
});
