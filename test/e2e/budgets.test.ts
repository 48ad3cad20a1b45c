import { expect, test } from 'vitest';
import { countDirect } from '../../bench/fleet/scenarios/direct.ts';
import { countQuiet } from '../../bench/fleet/scenarios/quiet.ts';
import { stallSome, untilPolled } from '../../bench/fleet/scenarios/stalls.ts';
import { SimulatedHost } from '../../bench/fleet/simulation/host.ts';
import { watch } from '../../bench/fleet/watch.ts';
import { until } from '../support/wait.ts';

// Local workerd enforces none of Cloudflare's limits, so these count from outside the tracker.

test('a direct relay of 120 agents is read within the budget, suspects most often and nobody starved', async () => {
  const counts = await countDirect(8);
  expect(counts.mostRequests).toBeLessThanOrEqual(45);
  expect(counts.mostConnections).toBeLessThanOrEqual(6);
  expect(counts.suspectWait).toBeLessThan(counts.healthyWait);
  expect(counts.longestWait).toBeLessThanOrEqual(6);
});

test('a quiet tick of 50 agents through the host costs one request, three rows and no model call', async () => {
  const { polls, rounds, d1RowsWritten, modelCalls, status } = await countQuiet(50, 3, 1000);
  expect(polls.map(({ requests, read }) => [requests, read.length])).toEqual(Array(3).fill([1, 50]));
  expect(rounds.map(({ requests, rowsWritten }) => [requests, rowsWritten])).toEqual(Array(3).fill([1, 3]));
  expect({ d1RowsWritten, modelCalls }).toEqual({ d1RowsWritten: 0, modelCalls: 0 });
  expect(status.lastTick).toMatchObject({ requests: 1, rowsWritten: 3 });
});

test('30 agents that fall due together are each reminded once, and no alarm goes over a budget of 25', async () => {
  const relay = new SimulatedHost('burst', 32);
  const settings = { pollInterval: '2s', idleThreshold: '1s', requestBudget: 25 };
  await watch({ relays: [relay], settings, relayDelayMs: 5, unseeded: true }, async (tracker, traffic) => {
    await untilPolled([relay], 1);
    stallSome(relay, 30);
    const stalled = relay.agents.slice(0, 30);
    await until(() => stalled.every((agent) => agent.stalls[0].typedAt && !agent.isIdle), 'all to be back at work');

    expect(relay.agents.map(({ prompts }) => prompts)).toEqual([...Array(30).fill(1), 0, 0]);
    expect([...traffic.modelCalls.keys()].sort()).toEqual(stalled.map(({ name }) => name).sort());
    expect(Math.max(...traffic.modelCalls.values())).toBeLessThanOrEqual(4);
    expect(traffic.mostConnections).toBeLessThanOrEqual(6);
    const requests = (await tracker.readings()).rounds.burst.map((round) => round.requests);
    expect(Math.max(...requests)).toBeGreaterThan(10);
    expect(Math.max(...requests)).toBeLessThanOrEqual(25);
  });
});
