import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../src/domain/duration.ts';
import { NO_USAGE } from '../../../src/domain/usage.ts';
import { START, Timeline } from '../../support/timeline/timeline.ts';

const spent = (at, costUsd, gauges?) => ({ at, usage: { ...NO_USAGE, outputTokens: 10, costUsd }, gauges });
const notices = ({ alerts }) => alerts.filter(({ notice }) => notice).map(({ title }) => title);

/** Each agent spends this much a minute. */
async function spend(timeline, minutes, costUsd, gaugesAt = (_minute) => undefined, extra = () => ({})) {
  for (let minute = 0; minute < minutes; minute++) {
    for (const agent of timeline.agents) {
      agent.extra = { ...agent.extra, ...extra(), spent: [spent(timeline.now + 1, costUsd, gaugesAt(minute))] };
    }
    await timeline.until(timeline.elapsed + MINUTE);
  }
}

function team(settings = {}, names = ['Api']) {
  const timeline = new Timeline(settings);
  for (const name of names) timeline.add(name).work();
  return timeline;
}

it("shows an agent's total, files a backlog under its own hours, and says nothing with no budget", async () => {
  const timeline = team();
  timeline.agents[0].extra.spent = [spent(START - 2 * HOUR, 50), spent(START - HOUR, 25)];
  await timeline.until('1m');
  await spend(timeline, 15, 2);
  expect(timeline.detail('Api').usage).toMatchObject({ outputTokens: 170, costUsd: 105 });
  const rows = timeline.history.filter(({ kind }) => kind === 'usage');
  expect(rows.slice(0, 2).map(({ usage }) => [usage.at, usage.costUsd])).toEqual([
    [START - 2 * HOUR, 50],
    [START - HOUR, 25],
  ]);
  expect(timeline.story).toEqual([]);
});

describe('a budget', () => {
  it("is told of once a day, leaves out yesterday's tokens, and touches no agent", async () => {
    const timeline = team({ agentBudgetUsd: 5 });
    timeline.agents[0].extra.spent = [spent(START - DAY, 50)];
    await timeline.until('1m');
    await spend(timeline, 4, 1);
    expect(notices(timeline)).toEqual([]);
    await spend(timeline, 10, 1);
    expect(notices(timeline)).toEqual(['Api has passed its budget for today']);
    expect(timeline.alerts[0].news).toContain('$5.00 of $5.00');
    expect(timeline.actions.size).toBe(0);
    timeline.now += DAY;
    await spend(timeline, 7, 1);
    expect(notices(timeline)).toHaveLength(2);
  });

  it('may cover all the agents of a relay', async () => {
    const timeline = team({ agentBudgetUsd: 9, relayBudgetUsd: 10 }, ['Api', 'Web']);
    await spend(timeline, 8, 1);
    expect(notices(timeline)).toEqual(['The agents on main have passed their budget for today']);
  });

  it('waits for the end of a silence', async () => {
    const timeline = team({ agentBudgetUsd: 1 });
    timeline.silences = [{ id: 's', agent: 'Api', createdBy: 'me', createdAt: START, expiresAt: START + 5 * MINUTE }];
    await spend(timeline, 4, 1);
    expect(notices(timeline)).toEqual([]);
    await spend(timeline, 2, 1);
    expect(notices(timeline)).toHaveLength(1);
  });
});

it.each([
  [3, ['Api is spending without progress']],
  [0.1, []],
])('at $%d a minute with no progress, tells a person %j', async (rate, told) => {
  const timeline = team({ mode: 'observe' });
  await spend(timeline, 2, rate);
  timeline.agents[0].hang();
  await spend(timeline, 15, rate);
  expect(notices(timeline)).toEqual(told);
});

describe('a forecast', () => {
  const limit = (resetIn) => (minute) => [{ name: '5h limit', usedPercent: 60 + minute, resetAt: START + resetIn }];
  const context = (minute) => [{ name: 'context', usedPercent: 50 + minute }];

  it('warns once of a limit that several agents share', async () => {
    const timeline = team({}, ['Api', 'Web']);
    await spend(timeline, 30, 0.1, limit(3 * HOUR));
    expect(notices(timeline)).toEqual(['Api will soon reach a usage limit']);
    expect(timeline.alerts[0].news).toMatch(
      /^Its 5h limit is 70% used, and at this rate runs out in about 30m\. It resets in 2h/,
    );
    expect(timeline.actions.size).toBe(0);
  });

  it('is silent about a limit that resets first', async () => {
    const timeline = team();
    await spend(timeline, 30, 0.1, limit(35 * MINUTE));
    expect([notices(timeline), timeline.detail('Api').forecasts]).toEqual([[], undefined]);
  });

  it('shows a filling context on the agent, pages nobody, and drops it after a compaction', async () => {
    const timeline = team();
    await spend(timeline, 26, 0.1, context);
    const [{ name, fullAt }] = timeline.detail('Api').forecasts;
    expect([name, Math.round((fullAt - timeline.now) / MINUTE), timeline.story]).toEqual(['context', 10, []]);
    await spend(timeline, 1, 0.1, () => [{ name: 'context', usedPercent: 12 }]);
    expect(timeline.detail('Api').forecasts).toBeUndefined();
  });

  it('tells of the context once, when asked to', async () => {
    const timeline = team({ notices: { context: true } });
    await spend(timeline, 30, 0.1, context);
    expect(notices(timeline)).toEqual(['Api will soon fill its context']);
  });
});
