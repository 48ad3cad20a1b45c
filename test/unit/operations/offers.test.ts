import { expect, it } from 'vitest';
import { Timeline } from '../../support/timeline/timeline.ts';

async function escalated(config, trouble = (agent) => agent.stall()) {
  const time = new Timeline(config);
  const alice = time.add('Alice');
  alice.work();
  await time.until('1m');
  trouble(alice);
  await time.until('13m');
  return { inAlert: time.alerts[0].can, onPage: time.detail('Alice').can };
}

it('offers a reminder and a restart for an idle agent', async () => {
  expect(await escalated({})).toMatchObject({
    inAlert: { remind: true, restart: true },
    onPage: { remind: true, start: true, stop: true },
  });
});

it('offers nothing that touches an agent in observe mode', async () => {
  expect(await escalated({ mode: 'observe' })).toMatchObject({
    inAlert: { remind: false, restart: false },
    onPage: { remind: false, start: false, stop: false },
  });
});

it('offers no reminder while a dialog is open', async () => {
  const ask = (agent) => {
    agent.stall();
    agent.dialog = ['Do you want to proceed?', '❯ 1. Yes', '  2. No'];
  };
  expect(await escalated({}, ask)).toMatchObject({
    inAlert: { remind: false },
    onPage: { remind: false, start: true },
  });
});
