import { describe, expect, it } from 'vitest';
import { takeAnswer } from '../../../src/policy/ladder/opinion.ts';
import { Timeline } from '../../support/timeline/timeline.ts';

const UNCLEAR = 'The totals live in two modules.';

async function unclearEnding(judge?: string) {
  const time = Object.assign(new Timeline({ autoRestart: true }), { judge });
  const alice = time.add('Alice').work();
  await time.until('1m');
  alice.advance().reply(UNCLEAR);
  await time.until('150s');
  return { time, alice };
}

function answer(time, condition) {
  const analysis = {
    condition,
    confidence: 85,
    reason: 'So it reads.',
    evidence: [],
    recommendation: 'none',
    safeToType: true,
  };
  time.change((tx) => takeAnswer(tx, tx.fleet.agents[0], time.consults.at(-1).key, { outcome: 'ok', analysis }));
}

describe('an ending that does not say whether the work is finished', () => {
  it('draws nothing without a model, and shows as unconfirmed with its last words', async () => {
    const { time } = await unclearEnding();
    await time.until('2h');
    expect([time.story, time.consults]).toEqual([[], []]);
    expect(time.detail('Alice')).toMatchObject({
      condition: 'done',
      unconfirmed: true,
      analysis: { evidence: [UNCLEAR] },
    });
  });

  it('goes to the model once for each ending, and is confirmed by it', async () => {
    const { time, alice } = await unclearEnding('claude');
    answer(time, 'done');
    await time.until('1h');
    expect(time.consults).toHaveLength(1);
    expect(time.detail('Alice')).toMatchObject({ condition: 'done', unconfirmed: undefined });
    alice.prompt('Now look at the tax code').advance().reply('Tax is worked out last.');
    await time.until('2h');
    expect([time.consults.length, time.story]).toEqual([2, []]);
  });

  it('is left alone when the model never answers', async () => {
    const { time } = await unclearEnding('claude');
    await time.until('1h');
    expect([time.consults.length, time.story]).toEqual([1, []]);
  });

  it('draws two reminders at most, and no restart, however often the model calls it unfinished', async () => {
    const { time, alice } = await unclearEnding('claude');
    alice.onMessage = () => void alice.reply(`There are ${alice.received.length + 2} modules in all.`);
    for (let second = 150; second < 7200; second += 20) {
      await time.until(second * 1000);
      answer(time, 'idle');
    }
    expect(alice.received.length).toBeGreaterThan(0);
    expect(alice.received.length).toBeLessThanOrEqual(2);
    expect(alice.launches).toEqual([]);
    expect(time.steps).toContain('trigger idle');
  });

  it('is not reported as finished work when it is only a reply to a reminder', async () => {
    const time = new Timeline();
    const alice = time.add('Alice').stall();
    alice.onMessage = () => void alice.reply(UNCLEAR);
    await time.until('20m');
    expect(time.steps).toContain('trigger idle');
    expect(time.steps).not.toContain('resolve idle');
  });
});

describe('a wait that outlasts waitThreshold reaches a person once', () => {
  it("on the model's word", async () => {
    const { time } = await unclearEnding('claude');
    answer(time, 'paused');
    await time.until('55m');
    expect([time.detail('Alice').condition, time.story]).toEqual(['paused', []]);
    await time.until('6h');
    expect(time.steps).toEqual(['trigger paused']);
  });

  it("on the agent's own", async () => {
    const time = new Timeline({ autoRestart: true });
    time.add('Alice').advance().reply('I am waiting for the CI run to finish.');
    await time.until('6h');
    expect(time.story).toEqual(['1h trigger paused']);
  });
});
