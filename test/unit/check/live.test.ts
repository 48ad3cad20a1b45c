import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeLadder } from '../../../src/check/configuration.ts';
import { checkDeployment, LATEST_MIGRATION } from '../../../src/check/deployment.ts';
import { judgeDeliveries, judgeRelay } from '../../../src/check/live.ts';
import { parseConfig } from '../../../src/config/parse.ts';
import { Timeline } from '../../support/timeline/timeline.ts';

const NOW = 10_000_000;
const healthy = {
  id: 'a',
  type: 'monitoring',
  reachable: true,
  lastTickAt: NOW - 5000,
  pollIntervalMs: 30_000,
  agents: [],
};

test.each([
  [{}, 'ok', 'polled 5s ago'],
  [{ reachable: false, error: 'The key was refused' }, 'failed', 'The key was refused'],
  [{ reachable: false, lastTickAt: undefined }, 'warning', 'not polled yet'],
  [{ lastTickAt: NOW - 600_000 }, 'failed', 'cron trigger'],
  [{ lastTickAt: NOW - 600_000, pollIntervalMs: 900_000 }, 'ok', 'polled 10m ago'],
])('a relay with %j is %s', (change, status, detail) => {
  expect(judgeRelay({ ...healthy, ...change }, NOW)).toMatchObject({ status, detail: expect.stringContaining(detail) });
});

test("a channel's permanent fault fails the check, even behind a later passing one", () => {
  const relays = [
    { channelFaults: [{ channel: 'slack', error: 'channel_not_found', permanent: true, at: NOW - 60_000 }] },
    { channelFaults: [{ channel: 'slack', error: 'timeout', permanent: false, at: NOW }] },
    { channelFaults: [{ channel: 'webhook', error: 'HTTP 503', permanent: false, at: NOW }] },
  ];
  expect(judgeDeliveries(relays, NOW)).toMatchObject([
    { subject: 'channel slack', status: 'failed', detail: expect.stringContaining('channel_not_found') },
    { subject: 'channel webhook', status: 'warning' },
  ]);
});

test('a deployment with an unset secret and an empty database is told of both', async () => {
  const DB = {
    prepare() {
      throw new Error('D1_ERROR: no such table: d1_migrations');
    },
  };
  const report = await checkDeployment({ DB, TRACKER_TOKEN: 'short', TRACKER_CONFIG: '{"watchdogUrl": "${PING}"}' });
  expect(report).toMatchObject({
    ok: false,
    checks: [
      { subject: 'token', status: 'warning' },
      { subject: 'database', status: 'failed', detail: expect.stringContaining('migrations apply') },
      { subject: 'configuration', status: 'failed', detail: expect.stringContaining('PING is not set') },
    ],
  });
});

test.each([
  [{}, '10m'],
  [{ idleThreshold: '15m' }, '25m'],
  [{ escalationThreshold: '1h' }, '15m'],
])('with %j, the check gives the time at which the ladder alerts: %s', async (settings, time) => {
  const timeline = new Timeline(settings);
  timeline.add('Alice').stall();
  expect((await timeline.until('30m')).story).toContain(`${time} trigger idle`);
  expect(describeLadder(parseConfig(JSON.stringify(settings), {})).detail).toContain(`alerted at ${time},`);
});

test('the check knows the latest migration', () => {
  expect(readdirSync('migrations').sort().at(-1)).toBe(LATEST_MIGRATION);
});
