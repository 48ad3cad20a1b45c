import { expect, it } from 'vitest';
import { formatStatus } from '../../../../cli/status/index.ts';

it.each([
  [{}, 'idle'],
  [{ taskless: true }, 'no task'],
  [{ held: 'escape' }, 'stopped by a person'],
  [{ condition: 'done', unconfirmed: true }, 'done, unconfirmed'],
])('shows an agent at its prompt with %j as "%s"', (facts, words) => {
  const agents = [{ name: 'shop', status: 'idle', condition: 'idle', since: 0, ...facts }];
  const relays = [{ id: 'local', reachable: true, agents, channelFaults: [] }];
  expect(formatStatus({ relays, warnings: [] }, 5000)).toContain(`shop  ${words}  5s`);
});
